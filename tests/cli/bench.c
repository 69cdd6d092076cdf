/* filterlab bench, end to end. */
#include "harness/results/results.h"
#include "tests/cli/command.h"

#include <criterion/criterion.h>
#include <filterlab.h>
#include <string.h>

TestSuite(bench, .init = workspace_enter, .fini = workspace_leave);

static results *load(const char *path) {
    g_autoptr(GError) error = NULL;
    results *record = results_load(path, &error);
    cr_assert_not_null(record, "%s", error ? error->message : path);
    return record;
}

static results *bench(const char *options, int status, const char *message) {
    g_autoptr(outcome) run = filterlab("bench %s --json >printed.json", options);
    assert_outcome(run, status, message);
    return load("printed.json");
}

static void assert_accurate(const results *record) {
    cr_assert_gt(record->row_count, 0);
    for (const result_row *row = record->rows; row < record->rows + record->row_count; row++) {
        cr_assert_null(row->skipped, "%s: %s", row->filter, row->skipped);
        cr_assert_eq(row->false_negatives, 0, "%s", row->filter);
        cr_assert_eq(row->model, MODEL_AGREES, "%s on %zu keys of %s: %g against %g", row->filter,
                     (size_t)row->keys, row->dataset, row->fpr, row->predicted_fpr);
    }
}

Test(bench, prints_a_table_and_writes_the_report) {
    g_autoptr(outcome) run = filterlab("bench -n 2k --probes 20k --samples 2 --out 'my run'");
    assert_outcome(run, 0, "my run/report.html\n");
    cr_assert(g_file_test("my run/report.html", G_FILE_TEST_EXISTS));
    cr_assert(g_file_test("my run/results.csv", G_FILE_TEST_EXISTS));
    g_autoptr(results) record = load("my run/results.json");
    cr_assert(record->run.complete && *record->run.cpu && *record->run.commit);
    cr_assert_eq(record->row_count, fl_builtin_registry()->count);
    assert_accurate(record);
    for (const result_row *row = record->rows; row < record->rows + record->row_count; row++) {
        cr_assert_not_null(strstr(run->out, row->filter));
        cr_assert_eq(result_find_timing(row, OP_INSERT, CALL_BATCH)->batch_size, 2000);
        const result_timing *query = result_find_timing(row, OP_QUERY_MIXED, CALL_BATCH);
        cr_assert(query->batch_size == 1024 && query->sample_count == 2 && !query->looped);
    }
}

Test(bench, small_sets_agree_with_the_models) {
    g_autoptr(results) record =
        bench("--dataset u64 -n 1,3,30,300 --fpr 10%,0.1% --probes 50k --no-timing", 0, NULL);
    assert_accurate(record);
}

static char *without_timings(const char *options) {
    g_autoptr(results) record = bench(options, 0, NULL);
    json_auto_t *json = results_json_value(record);
    json_t *rows = json_object_get(json, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_del(json_array_get(rows, i), "timings");
        json_object_del(json_array_get(rows, i), "batch_size");
    }
    return results_json_text(rows);
}

Test(bench, the_seed_alone_decides_all_but_time) {
    g_autofree char *timed = without_timings("-n 20k --probes 50k --samples 1 --ops remove,insert");
    g_autofree char *portable = without_timings("-n 20k --probes 50k --no-timing --isa portable");
    g_autofree char *other = without_timings("-n 20k --probes 50k --no-timing --seed 2");
    cr_assert_str_eq(timed, portable);
    cr_assert_str_neq(timed, other);
}

Test(bench, options_choose_the_cases_and_timings) {
    g_autoptr(results) record = bench(
        "--filters blocked --dataset u64,urls -n 100,1e2,200 --fpr 1%,5% --large 5k --probes 1k "
        "--ops insert,query_miss --calls batch --batch 8,all --samples 2",
        0, NULL);
    cr_assert_eq(record->row_count, 2 * 2 * 2 + 1);
    const result_row *first = &record->rows[0];
    cr_assert_eq(first->timing_count, 4);
    cr_assert(first->timings[2].batch_size == 8 && first->timings[3].batch_size == 100);
    const result_row *large = &record->rows[8];
    cr_assert(large->keys == 5000 && large->target_fpr == 0.01 &&
              g_str_equal(large->dataset, "u64"));
    cr_assert(large->timing_count == 3 && large->timings[0].sample_count == 1);
}

Test(bench, every_batch_size_and_floor_is_printed) {
    g_autoptr(outcome) run =
        filterlab("bench --filters cuckoo -n 500 --probes 1k --samples 1 --batch 8,2k,all --floor");
    assert_outcome(run, 0, NULL);
    cr_assert(g_regex_match_simple(
                  "cuckoo +8( +[0-9.]+){5}\ncuckoo +2k( +[0-9.]+){5}\ncuckoo +all( +[0-9.]+){5}\n",
                  run->out, 0, 0),
              "%s", run->out);
    cr_assert(g_regex_match_simple("ns/read\n *[0-9]+ B +[0-9.]+\n", run->out, 0, 0), "%s",
              run->out);
}

Test(bench, probes_follow_the_target_and_the_supply) {
    g_autoptr(results) chosen =
        bench("--filters blocked -n 100 --fpr 1%,0.1% --no-timing", 0, NULL);
    cr_assert(chosen->rows[0].probes == 1000000 && chosen->rows[1].probes == 2000000);
    cr_assert_not(chosen->rows[1].too_few_probes);

    cr_assert(g_file_set_contents("keys", "a\nb\nb\nc\n", -1, NULL));
    cr_assert(g_file_set_contents("absent", "c\nd\ne\n", -1, NULL));
    g_autoptr(results) given =
        bench("--filters cuckoo --keys keys --absent absent --samples 1", 0, NULL);
    cr_assert(given->rows[0].keys == 3 && given->rows[0].probes == 2);
    cr_assert(given->rows[0].too_few_probes);
}

Test(bench, long_keys_make_shorter_samples) {
    g_autofree char *key = g_strnfill(1 << 20, 'k');
    cr_assert(g_file_set_contents("keys", key, -1, NULL));
    cr_assert(g_file_set_contents("absent", "a\n", -1, NULL));
    g_autoptr(results) record =
        bench("--filters blocked --keys keys --absent absent --calls single --samples 1", 0, NULL);
    cr_assert_eq(record->rows[0].timing_count, 4, "32,768 such keys a sample would not fit");
}

Test(bench, a_false_negative_fails_the_run) {
    g_autofree char *plugin = build_path("forgetful.so");
    g_autofree char *options = g_strdup_printf(
        "--plugin '%s' --filters forgetful,standard -n 100 --probes 1k --no-timing", plugin);
    g_autoptr(results) record = bench(options, 1, "forgetful gave 100 false negatives");
    cr_assert(!result_is_ranked(&record->rows[0]) && result_is_ranked(&record->rows[1]));
}

Test(bench, a_filter_that_cannot_serve_is_skipped) {
    g_autoptr(results) some =
        bench("--filters cuckoo,standard -n 10 --fpr 1e-12 --probes 1k --no-timing", 0, NULL);
    cr_assert(some->rows[0].skipped && !some->rows[1].skipped);
    g_autoptr(results) all =
        bench("--filters cuckoo -n 10 --fpr 1e-12", 1, "every filter was skipped");
    cr_assert_str_eq(all->rows[0].skipped, some->rows[0].skipped);
}

Test(bench, bad_usage_names_its_cause) {
    static const char *const cases[][2] = {
        {"--filters blokced", "blokced"},
        {"--filters standard:bitz=5", "bitz"},
        {"--filters ,", "--filters"},
        {"--dataset order", "orders"},
        {"--dataset u64 --keys x", "not both"},
        {"--absent x", "--keys"},
        {"--keys missing.txt", "missing.txt"},
        {"--keys /dev/null", "no keys"},
        {"-n 0", "at least 1"},
        {"-n ten", "'ten'"},
        {"-n 1,000,000", "commas separate"},
        {"-n 1e12", "Measuring 1000000000000 keys"},
        {"--fpr 1", "between 0 and 1"},
        {"--fpr nan", "between 0 and 1"},
        {"--ops query", "query_mixed"},
        {"--batch 0", "at least 1"},
        {"--no-timing --floor", "--no-timing"},
        {"--isa sse", "portable"},
        {"--pdf", "--out"},
        {"--out /dev/null/run", "/dev/null/run"},
        {"--bogus", "--bogus"},
        {"keys.txt", "unexpected argument"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(outcome) run = filterlab("bench %s", cases[i][0]);
        assert_outcome(run, 2, cases[i][1]);
        cr_assert_str_empty(run->out);
    }
}

static void check_key_file(const char *relative, const char *options, uint64_t keys) {
    g_autofree char *path = source_path(relative);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        cr_skip_test("%s is not on this machine", path);
    }
    g_autofree char *all = g_strdup_printf("--keys '%s' %s --no-timing", path, options);
    g_autoptr(results) record = bench(all, 0, NULL);
    assert_accurate(record);
    cr_assert_geq(record->rows[0].keys, keys);
}

Test(bench, chinese_words) {
    check_key_file("../shared/data/keys/chinese-words.txt", "", 109750);
}

Test(bench, domains) {
    check_key_file("../shared/data/keys/domains.txt", "", 110769);
}

Test(bench, book_titles_and_numbers) {
    check_key_file("../shared/data/keys/books.csv", "--column isbn", 9300);
    check_key_file("../shared/data/keys/books.csv", "--column title", 9964);
}

Test(bench, english_words) {
    check_key_file("/usr/share/dict/american-english-insane", "", 600000);
}
