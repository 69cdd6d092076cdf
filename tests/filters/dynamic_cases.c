#include "dynamic_cases.h"

#include <criterion/criterion.h>
#include <math.h>

typedef fl_status batch_call(fl_filter *filter, fl_batch keys, uint8_t *results);

static void call_on_copies(batch_call *call, fl_filter *filter, uint64_t key, size_t copies) {
    g_autofree uint64_t *keys = g_new(uint64_t, copies + 1);
    for (size_t i = 0; i < copies; i++) {
        keys[i] = key;
    }
    cr_assert_eq(call(filter, fl_batch_u64(keys, copies), NULL), FL_OK);
}

void case_repeat(fl_filter *filter, uint64_t key, size_t copies) {
    call_on_copies(fl_insert_batch, filter, key, copies);
}

void case_unrepeat(fl_filter *filter, uint64_t key, size_t copies) {
    call_on_copies(fl_remove_batch, filter, key, copies);
}

void case_remove(fl_filter *filter, uint64_t first, size_t count) {
    g_autofree uint64_t *keys = static_counters(first, count);
    cr_assert_eq(fl_remove_batch(filter, fl_batch_u64(keys, count), NULL), FL_OK);
}

uint64_t case_count(const fl_filter *filter, uint64_t key) {
    uint64_t count = 0;
    cr_assert_eq(fl_count_u64(filter, key, &count), FL_OK);
    return count;
}

void case_assert_model(const char *spec, size_t keys, int seeds, size_t probes, double slack) {
    const fl_plan plan = case_plan(keys, 0, "%s", spec);
    const fl_spec resolved = fl_plan_spec(&plan);
    const double expected = fl_plan_fpr(&plan, keys) * (double)probes * seeds;
    double hits = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        g_autoptr(fl_filter) filter = case_filter(keys, 0, "%s:seed=%d", resolved.text, seed);
        case_insert(filter, 0, keys);
        hits += (double)case_hits(filter, CASE_ABSENT, probes);
    }
    cr_assert_float_eq(hits, expected, 5 * sqrt(expected) + slack * expected,
                       "%s: %g hits, %g expected", spec, hits, expected);
}

void case_assert_estimate(const char *spec, uint64_t capacity, size_t keys) {
    enum { SEEDS = 300 };
    double bias = 0;
    double squares = 0;
    double claimed = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(fl_filter) filter = case_filter(capacity, 0, "%s:seed=%d", spec, seed);
        case_insert(filter, 0, keys);
        const fl_stats stats = fl_get_stats(filter);
        bias += (stats.estimated_keys - (double)keys) / SEEDS;
        squares += pow(stats.estimated_keys - (double)keys, 2) / SEEDS;
        claimed += stats.estimate_error / SEEDS;
    }
    cr_expect_lt(fabs(bias), claimed / 3, "%s: biased by %g, with errors of %g", spec, bias,
                 claimed);
    cr_expect_float_eq(sqrt(squares) / claimed, 1, 0.15, "%s: errs by %g and claims %g", spec,
                       sqrt(squares), claimed);
}
