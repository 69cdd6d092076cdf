/* Runs the built filterlab command as a user would, in a folder of the test's own.
 *
 *     TestSuite(name, .init = workspace_enter, .fini = workspace_leave);
 *     g_autoptr(outcome) run = filterlab("bench -n %d --json", 1000);
 */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include <glib.h>
#include <jansson.h>

/* Makes an empty temporary folder the current one, and removes it with all it holds. */
void workspace_enter(void);
void workspace_leave(void);

/* Absolute paths: in the build folder, and from the top of the repository. */
char *build_path(const char *relative);
char *source_path(const char *relative);

typedef struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
} outcome;

void outcome_free(outcome *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outcome, outcome_free)

/* The arguments go through sh, so they may quote, redirect and pipe. */
outcome *filterlab(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Asserts the exit status, and that stderr holds `message` unless that is NULL. */
void assert_outcome(const outcome *run, int status, const char *message);

/* What the command printed, parsed. Fails the test unless it is JSON. */
json_t *outcome_json(const outcome *run);

#endif
