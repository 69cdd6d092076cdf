# make reference renews results/, and the charts in plots/ that the docs show. Any fragment may add
# a goal that measures and then copies its files there:
#
#   REFERENCE_GOALS += reference-peers
#
# Its packages go in DEBS_reference.
REFERENCE_GOALS += reference-overview reference-bench
REFERENCE_CHARTS += scaling space
DEBS_reference += $(DEBS_bench)

# One job at a time keeps the timings apart, and one make gives them all the same commit.
ifdef ONE_AT_A_TIME
.NOTPARALLEL:
endif

.PHONY: reference reference-overview reference-bench
reference: all
	$(MAKE) --no-print-directory ONE_AT_A_TIME=1 $(REFERENCE_GOALS)

# One case, so that the README's chart has one panel.
reference-overview: $(BUILD)/filterlab
	$< bench --dataset orders -n 1M --fpr 1% --out $(BUILD)/overview
	@mkdir -p results
	cp $(BUILD)/overview/results.json results/overview.json
	cp $(BUILD)/overview/charts/pareto.png plots/

reference-bench: bench
	@mkdir -p results
	cp $(BUILD)/bench/results.json results/bench.json
	cp $(BUILD)/bench/results.csv results/bench.csv
	cp $(REFERENCE_CHARTS:%=$(BUILD)/bench/charts/%.png) plots/
