#include "harness/cli/timing.h"
#include "harness/cli/cli.h"

#include <inttypes.h>

enum { MOST_SAMPLES = 10000 };

/* A list of names becomes a bit for each. */
static bool read_choices(const char *option, const char *text, const char *const *names,
                         unsigned *bits, GError **error) {
    if (!text) {
        return true;
    }
    g_auto(GStrv) items = cli_list(option, text, error);
    *bits = 0;
    for (char **item = items; item && *item; item++) {
        unsigned index = 0;
        if (!cli_choice(option, *item, names, &index, error)) {
            return false;
        }
        *bits |= 1U << index;
    }
    return items;
}

static bool read_batches(const char *text, measure_options *options, GError **error) {
    g_auto(GStrv) items = cli_list("--batch", text, error);
    if (!items) {
        return false;
    }
    if (g_strv_length(items) > MEASURE_MAX_BATCH_SIZES) {
        return cli_fail(error, "--batch takes at most %d sizes", MEASURE_MAX_BATCH_SIZES);
    }
    for (size_t i = 0; items[i]; i++) {
        uint64_t *size = &options->batches.sizes[i];
        if (g_str_equal(items[i], "all")) {
            *size = MEASURE_WHOLE_SET;
        } else if (!cli_count("--batch", items[i], 1, size, error)) {
            return false;
        } else if (*size > DATASET_MAX_KEYS) {
            return cli_fail(error, "--batch must be at most %" PRIu64, DATASET_MAX_KEYS);
        }
    }
    options->insert_batches = options->batches;
    return true;
}

static bool read_samples(const char *text, measure_options *options, GError **error) {
    uint64_t samples = 0;
    if (!cli_count("--samples", text, 1, &samples, error)) {
        return false;
    }
    options->samples = options->long_samples = (unsigned)samples;
    return samples <= MOST_SAMPLES || cli_fail(error, "--samples must be at most %d", MOST_SAMPLES);
}

bool timing_read(timing_texts typed, measure_options *options, GError **error) {
    return read_choices("--ops", typed.ops, result_op_names, &options->ops, error) &&
           read_choices("--calls", typed.calls, result_call_names, &options->calls, error) &&
           (!typed.batch || read_batches(typed.batch, options, error)) &&
           (!typed.samples || read_samples(typed.samples, options, error));
}
