# The chart that docs/replay.md shows. It has no timings, so it is the same on every machine.
REFERENCE_GOALS += reference-replay
DEBS_reference-replay += $(COMMAND_DEBS) $(CHART_DEBS)

.PHONY: reference-replay
reference-replay: $(BUILD)/filterlab
	$< replay overload --no-timing --out $(BUILD)/replay
	cp $(BUILD)/replay/charts/rate.png plots/replay.png
