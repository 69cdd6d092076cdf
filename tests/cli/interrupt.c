/* bench on a terminal: the progress line, and Ctrl-C. */
#include "harness/results/results.h"
#include "tests/cli/command.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(interrupt, .init = workspace_enter, .fini = workspace_leave);

static void wait_for_text(int terminal, const char *wanted) {
    g_autoptr(GString) shown = g_string_new(NULL);
    while (!strstr(shown->str, wanted)) {
        char chunk[256];
        const ssize_t size = read(terminal, chunk, sizeof chunk);
        cr_assert_gt(size, 0, "no '%s' in: %s", wanted, shown->str);
        g_string_append_len(shown, chunk, size);
    }
}

/* Its second case takes 100 million probes. */
static GSubprocess *start_long_run(int terminal) {
    g_autofree char *program = build_path("filterlab");
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_setenv(launcher, "TERM", "xterm", TRUE);
    g_subprocess_launcher_take_stderr_fd(launcher, open(ptsname(terminal), O_WRONLY | O_NOCTTY));
    return g_subprocess_launcher_spawn(launcher, NULL, program, "bench", "--filters", "standard",
                                       "-n", "100", "--fpr", "1%,1e-7", "--no-timing", "--out",
                                       "run", NULL);
}

Test(interrupt, finished_rows_are_kept_beside_the_complete_run) {
    g_autoptr(outcome) earlier = filterlab("bench --filters blocked -n 10 --no-timing --out run");
    assert_outcome(earlier, 0, NULL);

    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    g_autoptr(GSubprocess) process = start_long_run(terminal);
    wait_for_text(terminal, "e-07");
    g_subprocess_send_signal(process, SIGINT);
    wait_for_text(terminal, "marked incomplete");
    cr_assert(g_subprocess_wait(process, NULL, NULL));
    cr_assert_eq(g_subprocess_get_exit_status(process), 130);
    close(terminal);

    g_autoptr(results) complete = results_load("run/results.json", NULL);
    cr_assert(complete->run.complete && complete->rows[0].keys == 10);
    g_autoptr(results) partial = results_load("run/incomplete/results.json", NULL);
    cr_assert(!partial->run.complete && partial->row_count == 1);
}
