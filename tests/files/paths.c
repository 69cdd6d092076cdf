/* Saving to a path leaves the old file or the new and nothing else; loading takes files and pipes.
 */
#include "tests/cli/command.h"
#include "tests/files/saving.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(file_paths, .init = workspace_enter, .fini = workspace_leave);

enum { OLD_KEYS = 10, NEW_KEYS = 20000 };

static fl_status save_keys(const char *path, size_t count, fl_error *error) {
    g_autoptr(fl_filter) filter = built_filter("blocked", count, count);
    return fl_save_file(filter, path, error);
}

static void assert_holds(const char *path, size_t count) {
    g_autoptr(fl_filter) filter = NULL;
    cr_assert_eq(fl_load_file(NULL, path, &filter, NULL), FL_OK);
    cr_assert(fl_get_plan(filter)->capacity == count && case_hits(filter, 0, count) == count);
}

static size_t entries_here(void) {
    g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(listing)) {
        count++;
    }
    return count;
}

static mode_t mode_of(const char *path) {
    struct stat about = {0};
    (void)lstat(path, &about);
    return about.st_mode;
}

Test(file_paths, a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode) {
    umask(027);
    cr_assert_eq(save_keys("f", OLD_KEYS, NULL), FL_OK);
    cr_expect_eq(mode_of("f"), S_IFREG | 0640);
    cr_assert(chmod("f", 0604) == 0 && save_keys("f", NEW_KEYS, NULL) == FL_OK);
    cr_expect_eq(mode_of("f"), S_IFREG | 0604);
    assert_holds("f", NEW_KEYS);
    cr_expect_eq(entries_here(), 1);
}

Test(file_paths, links_are_followed_even_to_a_file_that_is_not_there_yet) {
    cr_assert(mkdir("sub", 0700) == 0 && symlink("sub/hop", "link") == 0 &&
              symlink("real", "sub/hop") == 0 && symlink("loop", "loop") == 0);
    cr_assert_eq(save_keys("link", OLD_KEYS, NULL), FL_OK);
    cr_assert_eq(save_keys("link", NEW_KEYS, NULL), FL_OK);
    cr_expect(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("sub/hop")));
    assert_holds("sub/real", NEW_KEYS);
    cr_expect_eq(save_keys("loop", OLD_KEYS, NULL), FL_ERR_IO);
}

/* Root may write to any file, so it saves as a user who owns none. */
static fl_status save_without_privilege(const char *path, size_t count) {
    const uid_t self = geteuid();
    if (self == 0 && seteuid(65534) != 0) {
        cr_skip_test("there is no user but root");
    }
    const fl_status status = save_keys(path, count, NULL);
    cr_assert_eq(seteuid(self), 0);
    return status;
}

Test(file_paths, a_read_only_file_is_not_replaced) {
    cr_assert(save_keys("f", OLD_KEYS, NULL) == FL_OK && chmod("f", 0444) == 0 &&
              chmod(".", 0777) == 0);
    cr_expect_eq(save_without_privilege("f", NEW_KEYS), FL_ERR_IO);
    assert_holds("f", OLD_KEYS);
    cr_assert_eq(chmod("f", 0666), 0);
    cr_expect_eq(save_without_privilege("f", NEW_KEYS), FL_OK);
    cr_expect_eq(mode_of("f"), S_IFREG | 0666);
}

static void kill_self(G_GNUC_UNUSED int number) {
    (void)raise(SIGKILL);
}

/* Saves in a child whose files cannot pass 4 kB, and returns how it ended. */
static int save_without_room(const char *path, void (*when_full)(int)) {
    g_autoptr(fl_filter) filter = built_filter("blocked", NEW_KEYS, NEW_KEYS);
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGXFSZ, when_full);
        (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){4000, 4000});
        _exit(fl_save_file(filter, path, NULL) == FL_ERR_IO ? errno : 0);
    }
    int ending = 0;
    cr_assert_eq(waitpid(child, &ending, 0), child);
    return WIFSIGNALED(ending) ? -WTERMSIG(ending) : WEXITSTATUS(ending);
}

Test(file_paths, a_full_disk_leaves_the_old_file_and_no_other) {
    cr_assert_eq(save_keys("f", OLD_KEYS, NULL), FL_OK);
    cr_expect_eq(save_without_room("f", SIG_IGN), EFBIG);
    cr_expect_eq(save_without_room("new", SIG_IGN), EFBIG);
    assert_holds("f", OLD_KEYS);
    cr_expect_eq(entries_here(), 1);
}

Test(file_paths, being_killed_halfway_leaves_the_old_file) {
    cr_assert_eq(save_keys("f", OLD_KEYS, NULL), FL_OK);
    cr_expect_eq(save_without_room("f", kill_self), -SIGKILL);
    assert_holds("f", OLD_KEYS);
    const int nameless = open(".", O_TMPFILE | O_WRONLY, 0600);
    cr_expect_eq(entries_here(), nameless >= 0 ? 1 : 2);
    close(nameless);
}

Test(file_paths, failures_give_the_systems_reason) {
    fl_error error;
    fl_filter *filter = NULL;
    cr_expect(fl_load_file(NULL, "none", &filter, &error) == FL_ERR_IO && errno == ENOENT);
    cr_expect_str_eq(error.message, "cannot open: No such file or directory");
    cr_expect(fl_view_file(NULL, ".", &filter, &error) == FL_ERR_IO && errno == EISDIR);
    cr_expect(save_keys(".", OLD_KEYS, &error) == FL_ERR_IO && errno == EISDIR);
    cr_expect(save_keys("none/f", OLD_KEYS, &error) == FL_ERR_IO && errno == ENOENT);
    cr_expect(save_keys("", OLD_KEYS, &error) == FL_ERR_IO && errno == ENOENT);
    cr_expect_eq(entries_here(), 0);
}

static void *save_to_pipe(void *filter) {
    return GINT_TO_POINTER(fl_save_file(filter, "pipe", NULL));
}

Test(file_paths, a_large_filter_passes_through_a_pipe_or_a_file) {
    g_autoptr(fl_filter) original =
        built_filter("standard:bits=40000001:probes=5", NEW_KEYS, NEW_KEYS);
    g_autoptr(GByteArray) expected = saved(original);
    cr_assert(mkfifo("pipe", 0600) == 0 && fl_save_file(original, "file", NULL) == FL_OK);
    GThread *saver = g_thread_new(NULL, save_to_pipe, original);
    static const char *const paths[] = {"pipe", "file"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(fl_filter) copy = NULL;
        cr_assert_eq(fl_load_file(NULL, paths[i], &copy, NULL), FL_OK);
        g_autoptr(GByteArray) got = saved(copy);
        cr_expect(got->len == expected->len && memcmp(got->data, expected->data, got->len) == 0);
    }
    cr_expect(g_thread_join(saver) == GINT_TO_POINTER(FL_OK) && S_ISFIFO(mode_of("pipe")));
}

Test(file_paths, a_view_copies_nothing_and_outlives_its_files_replacement) {
    cr_assert_eq(save_keys("f", NEW_KEYS, NULL), FL_OK);
    meter books;
    const fl_config config = metered(&books);
    g_autoptr(fl_filter) view = NULL;
    cr_assert_eq(fl_view_file(&config, "f", &view, NULL), FL_OK);
    cr_expect_lt(books.held, fl_get_plan(view)->bytes / 10);
    cr_assert_eq(save_keys("f", OLD_KEYS, NULL), FL_OK);
    cr_expect_eq(case_hits(view, 0, NEW_KEYS), NEW_KEYS);
    cr_expect_eq(fl_insert_u64(view, 1), FL_ERR_READ_ONLY);
}

static bool refuse_write(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const void *data,
                         G_GNUC_UNUSED size_t size) {
    return false;
}

Test(file_paths, unfit_memory_and_failed_writes_are_errors) {
    g_autoptr(fl_filter) filter = built_filter("blocked", OLD_KEYS, OLD_KEYS);
    _Alignas(FL_VIEW_ALIGNMENT) uint8_t buffer[1024];
    const size_t size = fl_saved_size(filter);
    fl_filter *view = NULL;
    cr_expect_eq(fl_save_stream(filter, refuse_write, NULL, NULL), FL_ERR_IO);
    cr_expect_eq(fl_save(filter, buffer, size - 1, NULL), FL_ERR_ARGUMENT);
    cr_assert_eq(fl_save(filter, buffer + 8, size, NULL), FL_OK);
    cr_expect_eq(fl_view(NULL, buffer + 8, size, &view, NULL), FL_ERR_ARGUMENT);
}
