#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

#include "static_cases.h"

Test(ribbon, meets_any_target_closely_within_three_per_cent_of_the_least_space) {
    enum { COUNT = 200000 };
    const double targets[] = {0.1, 0.02, 0.01, 0.003, 1e-4, 1e-9};
    g_autofree uint64_t *keys = static_counters(0, COUNT);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        const fl_config config = {.filter = "ribbon", .fpr = targets[i]};
        fl_filter *filter = static_build(config, keys, COUNT);
        const fl_stats stats = fl_get_stats(filter);
        const fl_plan *plan = fl_get_plan(filter);
        cr_assert_leq(stats.expected_fpr, targets[i]);
        cr_assert_float_eq(stats.expected_fpr / targets[i], 1, 0.01);
        cr_assert_float_eq(stats.expected_fpr / fl_plan_fpr(plan, COUNT), 1, 0.01);
        cr_assert_float_eq((double)stats.bytes / (double)plan->bytes, 1, 0.003);
        cr_assert_leq((double)fl_plan_bytes(plan, 10000000) * 8 / 1e7, -1.03 * log2(targets[i]),
                      "at %g", targets[i]);
        static_assert_rate(filter, 500000);
        fl_destroy(filter);
    }
}

Test(ribbon, every_width_has_its_rate_on_every_instruction_set) {
    enum { COUNT = 2003 };
    g_autofree uint64_t *keys = static_counters(0, COUNT);
    for (int tenths = 10; tenths <= 320; tenths += 5) {
        g_autofree char *spec = g_strdup_printf("ribbon:bits=%d.%d", tenths / 10, tenths % 10);
        fl_filter *filter = static_build((fl_config){.filter = spec}, keys, COUNT);
        static_assert_rate(filter, 30000);
        static_assert_alike_everywhere(spec, COUNT);
        fl_destroy(filter);
    }
}

Test(ribbon, no_build_exceeds_the_target_however_it_bumps) {
    for (size_t count = 301; count < 12000; count += 37) {
        g_autofree uint64_t *keys = static_counters((uint64_t)count << 32, count);
        fl_filter *filter =
            static_build((fl_config){.filter = "ribbon", .fpr = 0.012}, keys, count);
        cr_assert_leq(fl_get_stats(filter).expected_fpr, 0.012, "%zu keys", count);
        fl_destroy(filter);
    }
}

Test(ribbon, refuses_a_rate_that_needs_wider_slots) {
    fl_plan plan;
    const fl_config too_low = {.filter = "ribbon", .capacity = 1000, .fpr = 1e-10};
    cr_assert_eq(fl_make_plan(&too_low, &plan, NULL), FL_ERR_TARGET);
}

Test(ribbon, a_key_touches_slots_of_one_window) {
    enum { COUNT = 5000 };
    g_autofree uint64_t *keys = static_counters(0, COUNT);
    fl_filter *filter = static_build((fl_config){.filter = "ribbon:bits=8"}, keys, COUNT);
    const uint64_t bytes = fl_get_stats(filter).bytes;
    for (size_t i = 0; i < COUNT; i++) {
        fl_positions slots;
        cr_assert_eq(fl_locate_u64(filter, keys[i], &slots), FL_OK);
        const uint64_t last = slots.at[slots.count - 1];
        cr_assert(slots.count > 8 && last - slots.at[0] < 64 && last < bytes);
    }
    fl_destroy(filter);
}
