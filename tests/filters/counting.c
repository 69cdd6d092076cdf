#include <criterion/criterion.h>

#include "cases.h"

static uint64_t count_of(const fl_filter *filter, uint64_t key) {
    uint64_t count = 0;
    cr_assert_eq(fl_count_u64(filter, key, &count), FL_OK);
    return count;
}

Test(counting, a_counter_stops_at_15_and_stays) {
    enum { KEYS = 100 };
    g_autoptr(fl_filter) filter = case_filter(KEYS, 0.01, "counting");
    for (uint64_t copies = 1; copies <= 20; copies++) {
        case_insert(filter, KEYS, 1);
        cr_assert_eq(count_of(filter, KEYS), MIN(copies, 15));
    }
    case_insert(filter, 0, KEYS);
    for (int i = 0; i < 19; i++) {
        cr_assert_eq(fl_remove_u64(filter, KEYS), FL_OK);
    }
    cr_assert_eq(count_of(filter, KEYS), 15);
    cr_assert_eq(case_hits(filter, 0, KEYS + 1), KEYS + 1);
}

Test(counting, merged_counters_saturate_as_inserted_ones_do) {
    g_autoptr(fl_filter) into = case_filter(0, 0, "counting:counters=4001:probes=2");
    g_autoptr(fl_filter) from = case_filter(0, 0, "counting:counters=4001:probes=2");
    g_autoptr(fl_filter) whole = case_filter(0, 0, "counting:counters=4001:probes=2");
    /* Key 16a + b goes a times into one filter and b times into the other. */
    for (uint64_t key = 0; key < 256; key++) {
        for (uint64_t copy = 0; copy < key / 16 + key % 16; copy++) {
            case_insert(copy < key / 16 ? into : from, key, 1);
            case_insert(whole, key, 1);
        }
    }
    cr_assert_eq(fl_merge(into, from, NULL), FL_OK);
    cr_assert_eq(static_digest(into), static_digest(whole));
}

/* Every third key was never inserted, and every third comes a second time. */
static void assert_batch_removal_is_like_single(fl_config config, size_t held) {
    g_autofree uint64_t *keys = static_counters(0, held);
    g_autoptr(fl_filter) single = static_build(config, keys, held);
    g_autoptr(fl_filter) batch = static_build(config, keys, held);
    g_autofree uint8_t *wanted = g_malloc(held);
    g_autofree uint8_t *removed = g_malloc(held);
    for (size_t i = 0; i < held; i++) {
        keys[i] = i % 3 == 1 ? CASE_ABSENT + i : i - i % 3;
        wanted[i] = fl_remove_u64(single, keys[i]) == FL_OK;
    }
    cr_assert_eq(fl_remove_batch(batch, fl_batch_u64(keys, held), removed), FL_ERR_NOT_FOUND);
    cr_assert_eq(memcmp(removed, wanted, held), 0, "%s", config.filter);
    cr_assert_eq(static_digest(batch), static_digest(single), "%s", config.filter);
}

Test(counting, a_batch_removal_with_absent_keys_does_what_single_ones_do) {
    for (fl_isa isa = FL_ISA_PORTABLE; isa < FL_ISA_END; isa++) {
        if (fl_isa_available(isa)) {
            /* Probes that coincide; saturated counters; the usual load; a table out of cache. */
            assert_batch_removal_is_like_single(
                (fl_config){.filter = "counting:counters=61:probes=6", .isa = isa}, 7);
            assert_batch_removal_is_like_single(
                (fl_config){.filter = "counting:counters=500:probes=5", .isa = isa}, 1001);
            assert_batch_removal_is_like_single(
                (fl_config){.filter = "counting", .fpr = 0.01, .isa = isa}, 5003);
            assert_batch_removal_is_like_single(
                (fl_config){.filter = "counting", .fpr = 0.01, .isa = isa}, 70001);
        }
    }
}

Test(counting, removing_keys_that_test_absent_changes_nothing) {
    enum { KEYS = 2000, PROBES = 5001 };
    g_autoptr(fl_filter) filter = case_filter(KEYS, 0.01, "counting");
    case_insert(filter, 0, KEYS);
    const uint64_t before = static_digest(filter);
    uint64_t absent[PROBES];
    uint8_t removed[PROBES];
    for (uint64_t key = CASE_ABSENT, count = 0; count < PROBES; key++) {
        absent[count] = key;
        count += fl_query_u64(filter, key) == FL_ABSENT;
    }
    cr_assert_eq(fl_remove_batch(filter, fl_batch_u64(absent, PROBES), removed), FL_ERR_NOT_FOUND);
    cr_assert_null(memchr(removed, 1, PROBES));
    cr_assert_eq(static_digest(filter), before);
}
