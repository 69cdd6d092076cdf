# The example plug-in, and the faulty ones that the tests load.
TEST_PLUGINS := $(patsubst %.c,$(BUILD)/plugins/%.so, \
                  $(notdir $(wildcard examples/plugin/*.c tests/plugins/fixtures/*.c)))

define build_plugin
@mkdir -p $(@D)
$(CC) $(filter-out -M%,$(BASE_CFLAGS)) $(WARNINGS) -Ifilters -fPIC -shared $(CFLAGS) $< -lm -o $@
endef

$(BUILD)/plugins/%.so: examples/plugin/%.c filters/filterlab.h
	$(build_plugin)

$(BUILD)/plugins/%.so: tests/plugins/fixtures/%.c filters/filterlab.h
	$(build_plugin)

$(BUILD)/tests: | $(TEST_PLUGINS)
