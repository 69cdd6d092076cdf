#!/bin/sh
# bench.sh FILTERLAB FOLDER KEYS, with GuavaPeer on the CLASSPATH
# Times both from a file of order IDs to the stream that Guava reads, at a rate of 1%.
set -eu
filterlab=$(realpath "$1")
mkdir -p "$2"
cd "$2"
"$filterlab" gen orders -n "$3" >keys
count=$(wc -l <keys)

build="'$filterlab' build --filter guava --fpr 1% -o ours.flt keys"
export="'$filterlab' export --format guava ours.flt -o ours.bin"
hyperfine --style basic --runs 5 --export-csv times.csv \
    -n Guava "java GuavaPeer string build keys theirs.bin $count 0.01" \
    -n build "$build -n $count" \
    -n 'build and export' "$build -n $count && $export" \
    -n 'build without -n' "$build"
cmp ours.bin theirs.bin # a time counts only for the right answer

awk -F, 'NR == 1 { printf "\n%-20s %8s %14s\n", "", "seconds", "Guava / this" }
    NR == 2 { guava = $4 }
    NR > 1 { printf "%-20s %8.3f %14.1f\n", $1, $4, guava / $4 }' times.csv
echo "Target: build is 5 times as fast as Guava."
rm keys ours.flt ours.bin theirs.bin
