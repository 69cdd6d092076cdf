# One Criterion program holds every test under tests/*/.
TEST_SOURCES := $(wildcard tests/*/*.c)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/obj/%.o)

$(TEST_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -Wall -Wextra $(HARNESS_INCLUDES) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/tests: $(TEST_OBJECTS) $(filter-out %/main.o,$(HARNESS_OBJECTS)) $(BUILD)/libfilterlab.a
	$(CC) $(BASE_LDFLAGS) $(LDFLAGS) $^ $(HARNESS_LIBS) -lcriterion -o $@

.PHONY: test
test: $(BUILD)/tests
	$(BUILD)/tests

-include $(TEST_OBJECTS:.o=.d)
