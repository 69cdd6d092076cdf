/* The other ways of probing and indexing a standard filter. */
#include "cases.h"

#include <criterion/criterion.h>
#include <math.h>

static const char *const probings[] = {"walk", "double", "seeded"};
static const char *const indexes[] = {"multiply", "modulo", "mask"};

/* In a table this small, double hashing has several times the rate of independent probes. */
Test(experiments, every_scheme_has_its_models_rate) {
    enum { KEYS = 128, BUILDS = 100, PROBES = 5000 };
    for (size_t i = 0; i < 9; i++) {
        double hits = 0;
        double expected = 0;
        for (size_t seed = 0; seed < BUILDS; seed++) {
            g_autoptr(fl_filter) filter =
                case_filter(KEYS, 0, "standard:bits=2048:probes=10:probing=%s:index=%s:seed=%zu",
                            probings[i / 3], indexes[i % 3], 100 * seed);
            case_insert(filter, 0, KEYS);
            cr_assert_eq(case_hits(filter, 0, KEYS), KEYS);
            cr_assert_eq(fl_query_u64(filter, seed), FL_PRESENT);
            hits += (double)case_hits(filter, CASE_ABSENT, PROBES);
            expected += fl_plan_fpr(fl_get_plan(filter), KEYS) * PROBES;
        }
        cr_expect_lt(fabs(hits - expected), 4 * sqrt(expected) + 0.05 * expected,
                     "%s, %s: %g, not %g", probings[i / 3], indexes[i % 3], hits, expected);
    }
}

Test(experiments, double_hashing_is_sized_for_its_floor) {
    enum { BUILDS = 40, PROBES = 50000 };
    size_t hits = 0;
    for (size_t seed = 0; seed < BUILDS; seed++) {
        g_autoptr(fl_filter) filter =
            case_filter(100, 2e-5, "standard:probing=double:seed=%zu", seed);
        case_insert(filter, 0, 100);
        hits += case_hits(filter, CASE_ABSENT, PROBES);
    }
    cr_expect_leq(hits, 40 + 4 * sqrt(40));
    cr_expect_gt(case_plan(100, 2e-5, "standard:probing=double").bytes,
                 2 * case_plan(100, 2e-5, "standard").bytes);
}

Test(experiments, a_mask_needs_a_power_of_two) {
    cr_expect_eq(case_plan(1000, 0.01, "standard:index=mask").bytes, 16384 / 8);
    fl_plan plan;
    const fl_config odd = {.filter = "standard:index=mask:bits=9600:probes=7"};
    cr_expect_eq(fl_make_plan(&odd, &plan, NULL), FL_ERR_ARGUMENT);
}

static unsigned hash_calls;

static uint64_t counted_hash(const void *key, size_t size, uint64_t seed) {
    hash_calls++;
    return fl_hash(key, size, seed);
}

Test(experiments, seeded_probes_each_call_the_hash) {
    fl_config config = {.filter = "standard:probing=seeded:bits=640:probes=5",
                        .hash = counted_hash};
    g_autoptr(fl_filter) filter = NULL;
    cr_assert_eq(fl_create(&config, &filter, NULL), FL_OK);
    cr_expect_eq(fl_insert(filter, "key", 3), FL_OK);
    cr_expect_eq(hash_calls, 5);
    fl_positions positions;
    cr_expect_eq(fl_locate(filter, "key", 3, &positions), FL_ERR_UNSUPPORTED);

    fl_filter *refused = NULL;
    config.concurrent = true;
    cr_expect_eq(fl_create(&config, &refused, NULL), FL_ERR_UNSUPPORTED);
    config = (fl_config){.filter = config.filter, .keys = FL_KEYS_HASHED};
    cr_expect_eq(fl_create(&config, &refused, NULL), FL_ERR_UNSUPPORTED);
}
