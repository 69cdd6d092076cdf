/* A live filter in one thread; races/ has it in several. */
#include "tests/filters/cases.h"

#include <criterion/criterion.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(fl_live, fl_live_destroy)

static fl_filter *empty_of(const char *spec) {
    const fl_config config = {.filter = spec, .capacity = 10, .fpr = 0.001};
    fl_filter *filter = NULL;
    cr_assert_eq(fl_build(&config, fl_batch_bytes(NULL, 0), &filter, NULL), FL_OK);
    return filter;
}

Test(live, keeps_the_inserts_of_a_rebuild_and_no_others) {
    g_autoptr(fl_live) live = NULL;
    g_autofree char *long_key = g_strnfill(10000, 'k');
    cr_assert_eq(fl_live_create(empty_of("exact"), &live), FL_OK);
    cr_expect_eq(fl_live_insert(live, "before", 6), FL_OK);
    cr_expect_eq(fl_live_begin_rebuild(live), FL_OK);
    cr_expect_eq(fl_live_begin_rebuild(live), FL_ERR_ARGUMENT);
    cr_expect_eq(fl_live_insert(live, "", 0), FL_OK);
    cr_expect_eq(fl_live_insert_u64(live, 99), FL_ERR_KEY_KIND);
    for (int copy = 0; copy < 20; copy++) { /* more than a cuckoo filter takes */
        cr_expect_eq(fl_live_insert(live, long_key, 10000), FL_OK);
    }
    cr_assert_eq(fl_live_replace(live, empty_of("cuckoo"), NULL), FL_OK);
    cr_expect_eq(fl_live_query(live, "", 0), FL_PRESENT);
    cr_expect_eq(fl_live_query(live, long_key, 10000), FL_PRESENT);
    cr_expect_eq(fl_live_query(live, "before", 6), FL_ABSENT);
}

Test(live, refuses_a_replacement_that_would_lose_a_key) {
    g_autoptr(fl_live) live = NULL;
    g_autoptr(fl_filter) fixed = empty_of("fuse");
    g_autoptr(fl_filter) integers = case_filter(10, 0.01, "blocked");
    cr_assert_eq(fl_live_create(empty_of("blocked"), &live), FL_OK);
    cr_expect_eq(fl_live_replace(live, fixed, NULL), FL_ERR_ARGUMENT);
    cr_expect_eq(fl_live_begin_rebuild(live), FL_OK);
    cr_expect_eq(fl_live_insert(live, "during", 6), FL_OK);
    cr_expect_eq(fl_live_replace(live, fixed, NULL), FL_ERR_STATIC);
    cr_expect_eq(fl_live_replace(live, integers, NULL), FL_ERR_MISMATCH);
    cr_expect_eq(fl_live_query(live, "during", 6), FL_PRESENT);

    fl_live_cancel_rebuild(live);
    cr_expect_eq(fl_live_begin_rebuild(live), FL_OK);
    cr_expect_eq(fl_live_replace(live, g_steal_pointer(&fixed), NULL), FL_OK);
    cr_expect_eq(fl_live_insert(live, "after", 5), FL_ERR_STATIC);
}
