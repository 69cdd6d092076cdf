#!/bin/sh
# check.sh FILTERLAB PROMTOOL
# Has promtool check every variant's metrics and the alert rules, and run the rules on real metrics.
set -eu
filterlab=$(realpath "$1")
promtool=$(realpath "$(command -v "$2")")
rules=$(realpath "$(dirname "$0")/../../examples/prometheus/alerts.yml")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$filterlab" gen orders -n 4k >keys
"$filterlab" gen orders -n 4k --misses >absent
variants=$("$filterlab" list | awk 'NR > 1 && !NF { exit } NR > 1 && /^[a-z]/ { print $1 }')
test -n "$variants"
for variant in $variants; do
    "$filterlab" build --filter "$variant" -o "$variant" keys
    "$filterlab" info "$variant" --prometheus --keys keys --absent absent \
        --label "note=a \"b\" \\ 中
c" >all.prom
    "$promtool" check metrics <all.prom
done
"$promtool" check rules "$rules"

"$filterlab" build -o healthy keys
"$filterlab" build -n 3k --overfill -o crowded keys
"$filterlab" build --filter standard:bits=40k:probes=7 -o roomy keys
"$filterlab" build --filter standard:bits=20k:probes=7 -o cramped keys
{
    for file in healthy crowded roomy cramped; do
        "$filterlab" info "$file" --prometheus --label variant= --keys keys
    done
    "$filterlab" info healthy --prometheus --label variant= --label file=stale --keys absent ||
        test $? = 1
} >all.prom

cat >test.yml <<END
rule_files: [$rules]
tests:
  - interval: 1m
    input_series:
$(awk '!/^#/ { printf "      - {series: \047%s\047, values: \047%.9f+0x20\047}\n", $1, $2 }' all.prom)
    promql_expr_test:
      - expr: count by (alertname, file) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BloomFilterRateHigh", file="crowded"}', value: 1}
          - {labels: '{alertname="BloomFilterRateHigh", file="cramped"}', value: 1}
          - {labels: '{alertname="BloomFilterLostKeys", file="stale"}', value: 1}
END
"$promtool" test rules test.yml
