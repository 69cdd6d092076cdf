# Alerts on the metrics of `filterlab info --prometheus`. List this file under rule_files.
#
# They watch the expected rate, not the fill: a Bloom filter with 7 probes is 52% full at its
# capacity, and at the customary limit of 85% it already gives 32% false positives.
groups:
  - name: filterlab
    rules:
      - alert: BloomFilterRateHigh
        # A filter that was sized by hand has no target, and is held to 5%.
        expr: |
          bloom_filter_expected_false_positive_ratio > 2 * bloom_filter_target_false_positive_ratio
          or
          (bloom_filter_expected_false_positive_ratio > 0.05
            unless bloom_filter_target_false_positive_ratio)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.file }} gives {{ $value | humanizePercentage }} false positives"
          description: Build it again with a larger -n.

      - alert: BloomFilterLostKeys
        expr: bloom_filter_measured_false_negative_ratio > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.file }} misses {{ $value | humanizePercentage }} of its sample"
          description: >-
            It is out of date, or keys that were never added have been removed. Build it again.
