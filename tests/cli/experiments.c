/* filterlab bench --threads and --hash, end to end. */
#include "harness/results/results.h"
#include "tests/cli/command.h"

#include <criterion/criterion.h>

TestSuite(bench_experiments, .init = workspace_enter, .fini = workspace_leave);

Test(bench_experiments, threads_are_timed_in_every_mode_that_suits) {
    g_autoptr(outcome) run = filterlab(
        "bench --filters blocked,cuckoo,fuse --threads 2 --dataset u64 -n 5k --probes 10k "
        "--samples 1 --ops insert,query_mixed,remove --out run");
    assert_outcome(run, 0, NULL);
    cr_expect_not_null(strstr(run->out, "against one thread"));
    cr_expect(g_file_test("run/charts/threads.png", G_FILE_TEST_EXISTS));
    g_autoptr(results) record = results_load("run/results.json", NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (const result_row *row = record->rows; row < record->rows + record->row_count; row++) {
        g_string_append_printf(rows, "%c%c%d ", *row->filter,
                               *result_thread_mode_names[row->thread_mode], (int)row->threads);
        cr_expect(result_is_ranked(row) && result_find_timing(row, OP_QUERY_MIXED, CALL_SINGLE));
        cr_expect_eq(!result_find_timing(row, OP_REMOVE, CALL_BATCH), *row->filter != 'c');
        cr_expect_eq(g_str_has_prefix(row->parameters, "sharded"),
                     row->thread_mode == THREADS_SHARDED);
    }
    cr_expect_str_eq(rows->str, "bl1 bl2 bs1 bs2 bm1 bm2 cs1 cs2 cm1 cm2 fl1 fl2 ");
}

/* On short decimal strings, java31 leaves the top bits empty, and the index comes from those. */
Test(bench_experiments, a_weak_hash_shows) {
    g_autoptr(outcome) run =
        filterlab("bench --filters blocked --hash md5,java31 --dataset numeric "
                  "-n 5k --probes 20k --no-timing --out run");
    assert_outcome(run, 0, NULL);
    cr_expect(g_file_test("run/charts/hashes.png", G_FILE_TEST_EXISTS));
    g_autoptr(results) record = results_load("run/results.json", NULL);
    cr_assert_eq(record->row_count, 3);
    cr_expect_null(record->rows[0].hash);
    cr_expect_str_eq(record->rows[1].hash, "md5");
    cr_expect_eq(record->rows[1].model, MODEL_AGREES);
    cr_expect_eq(record->rows[2].model, MODEL_ABOVE);
}

Test(bench_experiments, bad_options_are_named) {
    static const char *const cases[][2] = {{"--hash md4", "murmur3"},
                                           {"--threads 0", "--threads"},
                                           {"--threads 257", "at most 256"},
                                           {"--threads 2 --no-timing", "about timing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(outcome) run = filterlab("bench %s", cases[i][0]);
        assert_outcome(run, 2, cases[i][1]);
    }
}
