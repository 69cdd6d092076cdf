# The filterlab command: datasets/ and harness/ on top of the library.
PACKAGES := glib-2.0 gio-2.0 jansson zlib
HARNESS_SOURCES := $(wildcard datasets/*.c harness/*/*.c)
HARNESS_OBJECTS := $(HARNESS_SOURCES:%.c=$(BUILD)/obj/%.o)
HARNESS_INCLUDES = -I. -Ifilters -D_GNU_SOURCE \
                   $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
HARNESS_LIBS = $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm -ldl

$(HARNESS_OBJECTS): $(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(WARNINGS) $(HARNESS_INCLUDES) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/filterlab: $(HARNESS_OBJECTS) $(BUILD)/libfilterlab.a
	$(CC) $(BASE_LDFLAGS) $(LDFLAGS) $^ $(HARNESS_LIBS) -o $@

-include $(HARNESS_OBJECTS:.o=.d)
