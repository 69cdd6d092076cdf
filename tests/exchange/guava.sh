#!/bin/sh
# guava.sh FILTERLAB, with GuavaPeer on the CLASSPATH
# Each side builds a filter. They must be the same bytes, and each side must answer from the
# other's as the other does.
# shellcheck source=/dev/null
. "$(dirname "$0")/common.sh"

guava() {
    java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC GuavaPeer "$@"
}

# answer_alike TYPE FILE: Guava reads the file, and so does filterlab.
answer_alike() {
    guava "$1" query probes "$2" their-answers
    filterlab import --format guava --key-type "$1" "$2" -o imported.flt
    filterlab query imported.flt probes | cmp - their-answers
    head -n "$(wc -l <keys)" their-answers | cmp - keys
}

while read -r type count rate; do
    make_keys "$type" "$count"
    guava "$type" build keys theirs.bin "$count" "$rate"
    filterlab build --filter guava --key-type "$type" --fpr "$rate" -o ours.flt keys
    filterlab export --format guava ours.flt -o ours.bin
    cmp ours.bin theirs.bin
    answer_alike "$type" ours.bin
    echo "guava: $count keys of type $type at $rate agree"
done <<CASES
string 50000 0.01
string 1000 0.6
int32 20000 0.03
int64 20000 0.000001
CASES

make_keys string 5000
filterlab build --filter guava:strategy=mitz32 --fpr 5% -o ours.flt keys
filterlab export --format guava ours.flt -o ours.bin
answer_alike string ours.bin
echo "guava: the old strategy agrees"
