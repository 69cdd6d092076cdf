#include <criterion/criterion.h>
#include <math.h>

#include "core/filter.h"
#include "dynamic_cases.h"

Test(register_filter, space_at_ten_million_keys) {
    cr_assert_leq(case_plan(10000000, 0.01, "register").bytes * 8, 123000000);
}

Test(register_filter, refuses_odd_probes_and_rates_that_a_word_cannot_hold) {
    fl_plan plan;
    fl_config config = {.filter = "register:probes=5", .capacity = 1000, .fpr = 0.01};
    cr_assert_eq(fl_make_plan(&config, &plan, NULL), FL_ERR_ARGUMENT);
    config = (fl_config){.filter = "register", .capacity = 1000, .fpr = 1e-7};
    cr_assert_eq(fl_make_plan(&config, &plan, NULL), FL_ERR_TARGET);
}

/* Two draws from 32 bits are alike once in 32, so a half matches with a chance of 125 / 32^3. */
Test(register_filter, the_model_is_exact_for_one_key) {
    const fl_plan plan = case_plan(1, 0, "register:bits=64:probes=4");
    cr_assert_float_eq(fl_plan_fpr(&plan, 1), pow(125.0 / 32768, 2), 1e-9);
    cr_assert_eq(fl_plan_fpr(&plan, 0), 0);
}

Test(register_filter, every_number_of_probes_has_the_rate_of_its_model) {
    for (int probes = 2; probes <= 12; probes += 2) {
        g_autofree char *spec = g_strdup_printf("register:bits=3M:probes=%d", probes);
        case_assert_model(spec, 200000, 2, 500000, 0.01);
    }
}

/* All of a key's bits come from 32 bits of its hash. */
Test(register_filter, nearly_empty_words_have_no_floor) {
    case_assert_model("register:bits=17M:probes=12", 100000, 2, 10000000, 0.05);
}

Test(register_filter, the_key_estimate_allows_for_probes_that_coincide) {
    case_assert_estimate("register:bits=48k:probes=6", 0, 4000);
    case_assert_estimate("register:bits=200k:probes=12", 0, 4000);
}

static const uint64_t *words_of(const fl_filter *filter) {
    fl_section table;
    cr_assert(fl_get_plan(filter)->variant->section(filter->state, 0, &table));
    return table.data;
}

Test(register_filter, a_key_sets_just_the_bits_that_it_locates_in_one_word) {
    for (int probes = 2; probes <= 12; probes += 2) {
        for (uint64_t key = 0; key < 20; key++) {
            g_autoptr(fl_filter) filter = case_filter(0, 0, "register:bits=6400:probes=%d", probes);
            fl_positions bits;
            cr_assert_eq(fl_locate_u64(filter, key, &bits), FL_OK);
            uint64_t located[100] = {0};
            for (int i = 0; i < probes; i++) {
                located[bits.at[0] / 64] |= UINT64_C(1) << (bits.at[i] - bits.at[0] / 64 * 64);
            }
            case_insert(filter, key, 1);
            cr_assert_eq(memcmp(words_of(filter), located, sizeof located), 0);
        }
    }
}

/* Batches into a table this large prefetch, and a concurrent filter has its own code. */
Test(register_filter, every_way_of_inserting_sets_the_same_bits) {
    enum { COUNT = 2200037, PIECE = 1001 };
    static const char *const specs[] = {"register:bits=270M:probes=6",
                                        "register:bits=270M:probes=8"};
    g_autofree uint64_t *keys = static_counters(0, COUNT);
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        g_autoptr(fl_filter) sorted = case_filter(0, 0, "%s", specs[i]);
        g_autoptr(fl_filter) in_pieces = case_filter(0, 0, "%s", specs[i]);
        g_autoptr(fl_filter) shared =
            static_build((fl_config){.filter = specs[i], .concurrent = true}, keys, COUNT);
        case_insert(sorted, 0, COUNT);
        for (size_t at = 0; at < COUNT; at += PIECE) {
            case_insert(in_pieces, at, MIN(PIECE, COUNT - at));
        }
        cr_assert_eq(static_digest(sorted), static_digest(in_pieces), "%s", specs[i]);
        cr_assert_eq(static_digest(shared), static_digest(in_pieces), "%s", specs[i]);
    }
}
