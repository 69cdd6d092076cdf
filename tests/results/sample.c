/* Made-up results for the tests of storing and reporting. */
#include "tests/results/sample.h"

#include <criterion/criterion.h>

results *sample_run(const char *cpu) {
    return results_new(
        &(result_run){.cpu = cpu, .l1_bytes = 32768, .l2_bytes = 524288, .complete = true});
}

result_row sample_row(const char *filter, double bits_per_key) {
    result_row row = results_blank_row();
    row.filter = filter;
    row.dataset = "orders";
    row.keys = 1000000;
    row.target_fpr = 0.01;
    row.bits_per_key = bits_per_key;
    row.bytes = (uint64_t)(bits_per_key * 125000);
    row.probes = 1000000;
    row.false_positives = 9900;
    row.fpr = 0.0099;
    row.fpr_low = 0.0097;
    row.fpr_high = 0.0101;
    row.predicted_fpr = 0.00995;
    row.model = MODEL_AGREES;
    return row;
}

void sample_add(results *record, result_row row, double ns) {
    result_timing timings[2];
    for (size_t i = 0; i < G_N_ELEMENTS(timings); i++) {
        timings[i] = (result_timing){.op = i == 0 ? OP_INSERT : OP_QUERY_MIXED,
                                     .call = CALL_BATCH,
                                     .median_ns = ns,
                                     .low_ns = ns * 0.9,
                                     .high_ns = ns * 1.1};
    }
    row.timings = timings;
    row.timing_count = G_N_ELEMENTS(timings);
    results_add_row(record, &row);
}

char *file_text(const char *path) {
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}
