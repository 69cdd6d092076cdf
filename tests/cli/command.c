#include "tests/cli/command.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *workspace;

void workspace_enter(void) {
    workspace = g_dir_make_tmp("filterlab-test-XXXXXX", NULL);
    cr_assert_not_null(workspace);
    cr_assert_eq(chdir(workspace), 0);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void workspace_leave(void) {
    nftw(workspace, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_clear_pointer(&workspace, g_free);
}

char *build_path(const char *relative) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    return g_build_filename(folder, relative, NULL);
}

char *source_path(const char *relative) {
    return g_canonicalize_filename(relative, SOURCE_ROOT);
}

void outcome_free(outcome *run) {
    g_free(run->out);
    g_free(run->err);
    g_free(run);
}

outcome *filterlab(const char *format, ...) {
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);

    g_autofree char *program = build_path("filterlab");
    g_autofree char *script = g_strconcat("\"$0\" ", arguments, NULL);
    char *argv[] = {"/bin/sh", "-c", script, program, NULL};
    outcome *run = g_new0(outcome, 1);
    int wait_status = 0;
    cr_assert(g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &run->out, &run->err,
                           &wait_status, NULL));
    run->status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
    return run;
}

void assert_outcome(const outcome *run, int status, const char *message) {
    cr_assert_eq(run->status, status, "exit status %d, not %d: %s", run->status, status, run->err);
    cr_assert(!message || strstr(run->err, message), "no '%s' in: %s", message, run->err);
}

json_t *outcome_json(const outcome *run) {
    json_error_t error;
    json_t *json = json_loads(run->out, 0, &error);
    cr_assert_not_null(json, "%s in: %s%s", error.text, run->out, run->err);
    return json;
}
