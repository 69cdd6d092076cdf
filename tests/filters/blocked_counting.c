#include <criterion/criterion.h>

#include "dynamic_cases.h"

Test(blocked_counting, space_at_ten_million_keys) {
    cr_assert_leq(case_plan(10000000, 0.01, "blocked-counting").bytes * 8, 240000000);
}

Test(blocked_counting, a_loose_target_leaves_the_blocks_room_to_count) {
    enum { KEYS = 200000 };
    g_autoptr(fl_filter) filter = case_filter(KEYS, 0.5, "blocked-counting");
    const uint64_t empty = static_digest(filter);
    case_insert(filter, 0, KEYS);
    case_remove(filter, 0, KEYS);
    cr_assert_eq(static_digest(filter), empty);
}

Test(blocked_counting, both_layouts_have_the_rate_of_the_model) {
    case_assert_model("blocked-counting:blocks=8000:probes=4", 200000, 2, 500000, 0.01);
    case_assert_model("blocked-counting:blocks=4000:probes=8", 200000, 2, 500000, 0.01);
    case_assert_model("blocked-counting:blocks=100k:probes=4", 100000, 2, 5000000, 0.02);
    case_assert_model("blocked-counting:blocks=10k:probes=8", 100000, 2, 5000000, 0.05);
}

Test(blocked_counting, the_key_estimate_errs_as_it_claims) {
    case_assert_estimate("blocked-counting:blocks=170:probes=4", 0, 4000);
}

Test(blocked_counting, a_key_added_20_times_and_removed_19_is_found_with_every_other) {
    enum { KEYS = 1000 };
    for (int probes = 4; probes <= 8; probes += 4) {
        g_autoptr(fl_filter) filter = case_filter(KEYS, 0.01, "blocked-counting:probes=%d", probes);
        case_insert(filter, 0, KEYS);
        case_repeat(filter, KEYS, 20);
        case_unrepeat(filter, KEYS, 19);
        cr_assert_eq(case_hits(filter, 0, KEYS + 1), KEYS + 1);
    }
}

Test(blocked_counting, a_block_counts_63_inserts_exactly) {
    for (int probes = 4; probes <= 8; probes += 4) {
        g_autoptr(fl_filter) filter =
            case_filter(0, 0, "blocked-counting:blocks=1:probes=%d", probes);
        const uint64_t empty = static_digest(filter);
        for (uint64_t copies = 1; copies <= 63; copies++) {
            case_repeat(filter, 7, 1);
            cr_assert_eq(case_count(filter, 7), copies);
        }
        case_unrepeat(filter, 7, 63);
        cr_assert_eq(fl_remove_u64(filter, 7), FL_ERR_NOT_FOUND);
        case_insert(filter, 0, 63);
        case_remove(filter, 0, 63);
        cr_assert_eq(static_digest(filter), empty);
    }
}

Test(blocked_counting, a_block_that_overflows_loses_no_key) {
    enum { KEYS = 10 };
    for (int probes = 4; probes <= 8; probes += 4) {
        for (size_t copies = 54; copies <= 300; copies += 41) {
            g_autoptr(fl_filter) filter =
                case_filter(0, 0, "blocked-counting:blocks=1:probes=%d", probes);
            case_insert(filter, 0, KEYS);
            case_repeat(filter, KEYS, copies);
            case_insert(filter, KEYS + 1, KEYS);
            case_unrepeat(filter, KEYS, copies - 1);
            cr_assert_eq(case_hits(filter, 0, 2 * KEYS + 1), 2 * KEYS + 1);
            cr_assert_eq(case_count(filter, KEYS), 63);
        }
    }
}

Test(blocked_counting, churn_leaves_no_trace_on_any_instruction_set) {
    enum { KEYS = 5000, STEP = 500, END = 10 * KEYS };
    g_autofree uint64_t *keys = static_counters(0, END + KEYS);
    for (fl_isa isa = FL_ISA_PORTABLE; isa < FL_ISA_END; isa++) {
        for (int two_lines = 0; two_lines <= 1 && fl_isa_available(isa); two_lines++) {
            const fl_config config = {
                .filter = "blocked-counting", .fpr = two_lines ? 1e-4 : 0.01, .isa = isa};
            g_autoptr(fl_filter) churned = static_build(config, keys, KEYS);
            for (uint64_t first = 0; first < END; first += STEP) {
                case_remove(churned, first, STEP);
                case_insert(churned, first + KEYS, STEP);
            }
            g_autoptr(fl_filter) fresh = static_build(config, keys + END, KEYS);
            cr_assert_eq(static_digest(churned), static_digest(fresh));
        }
    }
}

Test(blocked_counting, merged_blocks_overflow_as_inserted_ones_do) {
    static const size_t sizes[][2] = {{0, 63}, {31, 32}, {32, 32}, {63, 1}, {64, 0}, {70, 70}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        const char *spec =
            i % 2 ? "blocked-counting:blocks=1:probes=8" : "blocked-counting:blocks=1:probes=4";
        g_autoptr(fl_filter) into = case_filter(0, 0, "%s", spec);
        g_autoptr(fl_filter) from = case_filter(0, 0, "%s", spec);
        g_autoptr(fl_filter) whole = case_filter(0, 0, "%s", spec);
        for (size_t side = 0; side < 2; side++) {
            case_insert(side ? from : into, 10 * side, sizes[i / 2][side]);
            case_insert(whole, 10 * side, sizes[i / 2][side]);
        }
        cr_assert_eq(fl_merge(into, from, NULL), FL_OK);
        cr_assert_eq(static_digest(into), static_digest(whole), "case %zu", i);
    }
}
