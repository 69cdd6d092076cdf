#!/bin/sh
# redis.sh FILTERLAB REDISBLOOM.so PORT
# Starts a Redis of its own on loopback. Each side builds a filter from the same keys; the dumps must
# be the same bytes, and stay so when each side adds more keys to the other's.
module=$(realpath "$2")
port=$3
# shellcheck source=/dev/null
. "$(dirname "$0")/common.sh"

redis-server --bind 127.0.0.1 --port "$port" --save '' --logfile log --loadmodule "$module" &
server=$!
trap '{ kill "$server" && wait "$server"; } || true; remove_folder' EXIT
# Its own log, and not a reply, shows that the port is this server's.
until grep -qs 'Ready to accept' log; do
    kill -0 "$server"
    sleep 0.1
done

redis() {
    redis-cli -e -h 127.0.0.1 -p "$port" "$@"
}

dump() {
    at=0
    while line=$(redis --csv BF.SCANDUMP "$1" "$at") && at=${line%%,*} && [ "$at" != 0 ]; do
        printf '%s\n' "$line"
    done
}

# each COMMAND KEY FILE prints an answer for every line.
each() {
    xargs -a "$3" -d '\n' redis-cli -e -h 127.0.0.1 -p "$port" "$1" "$2"
}

load() {
    filterlab export --format redisbloom "$@" -o - | redis --pipe >/dev/null
}

while read -r type count capacity rate expansion; do
    make_keys "$type" "$count"
    case $expansion in
    0) growth=NONSCALING ;;
    *) growth="EXPANSION $expansion" ;;
    esac
    redis DEL ours theirs >/dev/null
    # shellcheck disable=SC2086 # growth is one word or two
    redis BF.RESERVE theirs "$rate" "$capacity" $growth >/dev/null
    each BF.MADD theirs keys >/dev/null
    dump theirs >theirs.csv
    filterlab build --filter "redisbloom:expansion=$expansion" --key-type "$type" -n "$capacity" \
        --fpr "$rate" -o ours.flt keys
    load ours.flt
    dump ours | cmp - theirs.csv
    filterlab import --format redisbloom --key-type "$type" theirs.csv -o theirs.flt
    each BF.MEXISTS ours probes | paste - probes | sed -n 's/^1\t//p' >their-answers
    filterlab query theirs.flt probes | cmp - their-answers
    head -n "$count" their-answers | cmp - keys
    links=$(redis BF.INFO ours FILTERS)

    each BF.MADD ours probes >/dev/null
    filterlab add theirs.flt probes
    load theirs.flt --replace
    dump theirs >theirs.csv
    dump ours | cmp - theirs.csv
    echo "redis: $count keys of type $type agree, in $links links and then $(redis BF.INFO ours FILTERS)"
done <<CASES
string 100000 100 0.01 2
string 3000 100 0.4 1
int32 20000 7 0.001 4
int64 20000 50000 0.0001 0
string 1000 13000000 0.01 2
CASES

if load ours.flt --key theirs 2>messages; then
    echo "a filter was loaded over a key that exists" >&2
    exit 1
fi
grep -q 'item exists' messages
dump theirs | cmp - theirs.csv
test "$(redis DBSIZE)" = 2
echo "redis: a key that exists is refused, and left as it was"
