/* Filter files under kills, failed writes and rival writers. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/cli/files.h"

TestSuite(filter_writes, .init = files_enter, .fini = workspace_leave);

static bool has_written(GPid child) {
    g_autofree char *path = g_strdup_printf("/proc/%d/io", child);
    g_autofree char *counters = NULL;
    return !g_file_get_contents(path, &counters, NULL, NULL) || !strstr(counters, "wchar: 0\n");
}

/* Kills an add some time after its first write. False if it finished first. */
static bool kill_add(gulong microseconds) {
    g_autofree char *program = build_path("filterlab");
    char *argv[] = {program, "add", "f", "b", NULL};
    GPid child = 0;
    cr_assert(g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
    int status = 0;
    while (!has_written(child)) {
        if (waitpid(child, &status, WNOHANG) == child) {
            return false;
        }
    }
    g_usleep(microseconds);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return WIFSIGNALED(status);
}

Test(filter_writes, a_kill_leaves_the_old_file_or_the_new) {
    expect(0, "", "build -n 10M -o before a && cp before after && \"$0\" add after b");
    int killed = 0;
    for (gulong delay = 0; delay < 20000 || (!killed && delay < 1000000); delay = delay * 4 + 250) {
        expect(0, "", "--version; cp before f");
        killed += kill_add(killed ? delay : 0);
        expect(0, "", "--version; cmp -s f before || cmp f after >&2");
    }
    cr_assert_gt(killed, 0);
    expect(0, "", "add f b && cmp f after");
}

Test(filter_writes, a_write_that_runs_out_of_room_leaves_the_old_file_and_no_other) {
    static const char *const commands[] = {"add d/f b", "remove d/f a", "merge -o d/f d/f d/f",
                                           "build -n 100k -o d/f b", "build -n 100k -o d/new b"};
    expect(0, "", "build --filter counting -n 100k -o before a && mkdir d && cp before d/f");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        expect(2, "File too large", "--version; ulimit -f 64; \"$0\" %s", commands[i]);
        assert_unchanged("d/f");
        expect(0, "", "--version; test \"$(ls -A d)\" = f");
    }
}

Test(filter_writes, writers_at_once_lose_no_key) {
    expect(0, "",
           "build --filter counting -n 300k -o f absent && ln -s f link && split -l 200 a part && "
           "\"$0\" build --filter counting -n 300k -o other b");
    expect(0, "",
           "--version; for part in part*; do \"$0\" add f $part & \"$0\" add link $part & done; "
           "\"$0\" remove f absent & \"$0\" merge -o f f other & wait");
    expect(0, "", "remove link a && test -L link");
    cr_assert_eq(query_count("f", "all"), 2000);
    cr_assert_eq(query_count("f", "absent"), 0);
}

/* The first add has read from the pipe once more than the pipe holds has gone in. */
Test(filter_writes, an_add_that_waits_for_keys_holds_up_no_other) {
    expect(0, "",
           "build -n 100k --empty -o f && { seq 5001 50000; timeout 60 \"$0\" add f a; cat b; } | "
           "\"$0\" add f");
    cr_assert_eq(query_count("f", "all"), 2000);
    expect(2, "took its place",
           "--version; { seq 50000; \"$0\" build --key-type u64 -o f a; } | \"$0\" add f");
}
