# The filter files that every later version must read. A new variant or layout adds one:
#
#   make golden-file FILTER=cuckoo:fingerprint=20 NAME=cuckoo-wide [KIND=u64 KEYS=300 CAPACITY=0 RATE=1%]
GOLDEN_FILES := tests/files/golden

DEBS_golden-file += $(LIBRARY_DEBS)
DEBS_test-files += $(LIBRARY_DEBS)

$(BUILD)/golden-files: $(GOLDEN_FILES)/main.c $(BUILD)/libfilterlab.a
	$(CC) $(filter-out -M%,$(BASE_CFLAGS)) $(WARNINGS) -Ifilters $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

.PHONY: test-files golden-file
test-golden: test-files
test-files: $(BUILD)/golden-files
	$(EMULATOR) $< $(GOLDEN_FILES)

golden-file: $(BUILD)/golden-files
	$< $(GOLDEN_FILES) '$(if $(filter command%,$(origin NAME)),$(NAME),$(FILTER))' '$(FILTER)' \
	    $(or $(KIND),bytes) $(or $(KEYS),300) $(or $(CAPACITY),0) $(or $(RATE),1%)
