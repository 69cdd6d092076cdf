# make reference renews results/, and the charts in plots/ that the docs show. Any fragment may add
# a goal that measures and then copies its files there:
#
#   REFERENCE_GOALS += reference-peers
#
# Its packages go in DEBS_reference.
REFERENCE_GOALS += reference-bench
REFERENCE_CHARTS += pareto scaling space
DEBS_reference += $(DEBS_bench)
DEBS_reference-bench += $(DEBS_bench)

# One job at a time keeps the timings apart, and one make gives them all the same commit.
.PHONY: reference reference-bench
reference: all
	$(MAKE) --no-print-directory -j1 $(REFERENCE_GOALS)

reference-bench: bench
	@mkdir -p results
	cp $(BUILD)/bench/results.json results/bench.json
	cp $(BUILD)/bench/results.csv results/bench.csv
	cp $(REFERENCE_CHARTS:%=$(BUILD)/bench/charts/%.png) plots/
