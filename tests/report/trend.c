/* filterlab report --trend. */
#include "tests/cli/command.h"
#include "tests/results/sample.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(trend, .init = workspace_enter, .fini = workspace_leave);

static void save_run(const char *name, const char *date, const char *cpu, double figure) {
    g_autoptr(results) record = results_new(
        &(result_run){.date = date, .commit = "%s'`touch ran`", .cpu = cpu, .complete = true});
    sample_add(record, sample_row("blocked", figure), 2 * figure);
    g_autofree char *text = results_to_json(record);
    cr_assert(results_write_file(".", name, text, NULL));
}

Test(trend, follows_dates_and_joins_no_times_across_machines) {
    save_run("a", "2030-03-01T00:00:00Z", "other", 12);
    save_run("b", "2030-01-01T00:00:00Z", "one", 10);
    save_run("c", "2030-02-01T00:00:00Z", "one", 11);
    g_autoptr(outcome) run = filterlab("report --trend a b c --out there");
    assert_outcome(run, 0, "different machines");
    cr_assert(g_regex_match_simple("1 to 3 +24.0 +24.0 +12.0 +\\+20.0%", run->out, 0, 0), "%s",
              run->out);
    g_autofree char *times = file_text("there/charts/trend-query.dat");
    cr_assert(strstr(times, "\n1 20 18 22\n2 22 19.8 24.2\n3 NaN NaN NaN\n3 24 "), "%s", times);
    g_autofree char *space = file_text("there/charts/trend-space.dat");
    cr_assert(strstr(space, "\n1 10 NaN NaN\n2 11 NaN NaN\n3 12 NaN NaN\n"), "%s", space);
    g_autofree char *svg = file_text("there/charts/trend-space.svg");
    cr_assert(strstr(svg, "2030-02-01") && strstr(svg, "%s'`"));
    cr_assert(!g_file_test("there/charts/ran", G_FILE_TEST_EXISTS));
    g_autofree char *page = file_text("there/report.html");
    cr_assert(strstr(page, "<figure id=\"trend-rate\">"));
}

Test(trend, runs_without_dates_keep_their_order) {
    g_setenv("PATH", "/nonexistent", TRUE);
    save_run("a", "2030-03-01T00:00:00Z", "one", 20);
    save_run("b", NULL, "one", 10);
    g_autoptr(outcome) run = filterlab("report --trend a b --out there");
    assert_outcome(run, 0, NULL);
    cr_assert(g_regex_match_simple("1 to 2 +20.0 +-50.0%", run->out, 0, 0), "%s", run->out);
}
