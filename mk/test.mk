# One Criterion program holds every test under tests/*/, and TEST_FLAGS goes to it:
#
#   make test TEST_FLAGS="--filter 'reader/*'"
#   make test SANITIZE=address,undefined BUILD=build/asan
#
# tests/golden/ is a program of its own that needs only the library, so it can be cross-built.
GOLDEN_SOURCES := $(wildcard tests/golden/*.c)
GOLDEN_OBJECTS := $(GOLDEN_SOURCES:%.c=$(BUILD)/obj/%.o)
TEST_SOURCES := $(filter-out $(GOLDEN_SOURCES),$(wildcard tests/*/*.c))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/obj/%.o)
# Tables of cases leave out their trailing fields.
TEST_WARNINGS := -Wall -Wextra -Wno-missing-field-initializers

DEBS_test += $(COMMAND_DEBS) $(CHART_DEBS) libcriterion-dev wamerican-insane
DEBS_test-golden += $(LIBRARY_DEBS)
DEBS_renew-golden += $(LIBRARY_DEBS)

# Criterion's assertions are slow to optimise.
$(TEST_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(TEST_WARNINGS) $(HARNESS_INCLUDES) $(CPPFLAGS) $(CFLAGS) -Og -c $< -o $@

# Tests load plug-ins, which call the library in the executable, and they run the command.
$(BUILD)/tests: $(TEST_OBJECTS) $(filter-out %/main.o,$(HARNESS_OBJECTS)) $(LIB_OBJECTS) \
                | $(BUILD)/filterlab
	$(CC) $(BASE_LDFLAGS) $(LDFLAGS) -rdynamic $^ $(HARNESS_LIBS) -lcriterion -o $@

$(GOLDEN_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(WARNINGS) -I. -Ifilters $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/golden: $(GOLDEN_OBJECTS) $(BUILD)/libfilterlab.a
	$(CC) $(BASE_LDFLAGS) $(LDFLAGS) $^ -lm -o $@

$(BUILD)/digests.txt: $(BUILD)/golden
	$(EMULATOR) $< >$@

.PHONY: test test-more test-golden renew-golden
test-golden: $(BUILD)/digests.txt
	@diff -u tests/golden/digests.txt $< || \
	    { echo "If these filters were meant to change, run make renew-golden." >&2; exit 1; }

# A changed line means that filters stored earlier may no longer answer correctly.
renew-golden: $(BUILD)/digests.txt
	cp $< tests/golden/digests.txt

# Any fragment may give test-more a prerequisite. It is left out when TEST_FLAGS picks tests.
test-more: test-golden
test: $(BUILD)/tests lib $(if $(TEST_FLAGS),,test-more)
	$(BUILD)/tests $(TEST_FLAGS)

-include $(TEST_OBJECTS:.o=.d) $(GOLDEN_OBJECTS:.o=.d)
