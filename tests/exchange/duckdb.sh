#!/bin/sh
# duckdb.sh FILTERLAB DUCKDB
# DuckDB writes a Parquet file. Its filter must be the bytes that filterlab builds at that size, and
# both must give the same answers.
duckdb=$(realpath "$(command -v "$2")")
# shellcheck source=/dev/null
. "$(dirname "$0")/common.sh"

sql() {
    "$duckdb" -bail -noheader -list -c "$1" </dev/null
}

while read -r type column count; do
    make_keys "$type" "$count"
    # DuckDB gives a filter only to a column with a dictionary, so every key is repeated.
    sql "COPY (SELECT k FROM read_csv('keys', columns = {k: '$column'}, header = false, quote = '',
             delim = '\t', auto_detect = false), range(5))
         TO 'keys.parquet' (DICTIONARY_SIZE_LIMIT 100000)"
    filterlab import --format parquet keys.parquet -o theirs.flt
    filterlab export --format parquet theirs.flt -o theirs.bin
    sql "SELECT bloom_filter_offset + 1, bloom_filter_length FROM parquet_metadata('keys.parquet')" |
        { IFS='|' read -r from size && tail -c "+$from" keys.parquet | head -c "$size"; } >cut.bin
    cmp cut.bin theirs.bin

    bits=$(filterlab info theirs.flt | sed -n 's/.*parquet:bits=//p')
    filterlab build --filter "parquet:bits=$bits" --key-type "$type" -o ours.flt keys
    filterlab export --format parquet ours.flt -o ours.bin
    cmp ours.bin theirs.bin

    { head -n 100 probes && tail -n 1000 probes; } >some
    sed "s/'/''/g; s/.*/SELECT '&' FROM parquet_bloom_probe('keys.parquet', 'k', '&'::$column) \
        WHERE NOT bloom_filter_excludes;/" some | "$duckdb" -bail -noheader -list >their-answers
    filterlab query ours.flt some | cmp - their-answers
    echo "duckdb: $count keys of type $type in $bits bits agree; $(wc -l <their-answers) of 1100 pass"
done <<CASES
string VARCHAR 13000
int32 INTEGER 6500
int64 BIGINT 1600
CASES
