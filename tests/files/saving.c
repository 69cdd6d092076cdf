#include "tests/files/saving.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fl_filter *built_filter(const char *spec, uint64_t capacity, size_t count) {
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = i;
    }
    const fl_config config = {
        .filter = spec, .capacity = capacity, .fpr = 0.01, .keys = FL_KEYS_U64};
    fl_filter *filter = NULL;
    fl_error error = {""};
    cr_assert_eq(fl_build(&config, fl_batch_u64(keys, count), &filter, &error), FL_OK, "%s: %s",
                 spec, error.message);
    return filter;
}

static bool append(void *file, const void *data, size_t size) {
    return g_byte_array_append(file, data, (guint)size) != NULL;
}

GByteArray *saved(const fl_filter *filter) {
    GByteArray *file = g_byte_array_new();
    cr_assert(fl_save_stream(filter, append, file, NULL) == FL_OK &&
              file->len == fl_saved_size(filter));
    return file;
}

fl_filter *reloaded(const fl_config *config, const fl_filter *filter) {
    g_autoptr(GByteArray) file = saved(filter);
    fl_filter *copy = NULL;
    fl_error error = {""};
    cr_assert_eq(fl_load(config, file->data, file->len, &copy, &error), FL_OK, "%s", error.message);
    return copy;
}

void assert_refused(const fl_config *config, const GByteArray *file, fl_status status,
                    const char *words) {
    fl_filter *filter = NULL;
    fl_error error = {""};
    const fl_status got = fl_load(config, file->data, file->len, &filter, &error);
    cr_assert(got == status && !filter && strstr(error.message, words), "wanted '%s', got %d: %s",
              words, got, error.message);
}

void write_file(const char *path, const GByteArray *file) {
    unlink(path);
    cr_assert(g_file_set_contents_full(path, (const char *)file->data, file->len,
                                       G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void *feed_pipe(void *data) {
    const GByteArray *file = data;
    FILE *pipe = fopen("pipe", "wb");
    (void)fwrite(file->data, 1, file->len, pipe); /* the reader may have left */
    (void)fclose(pipe);
    return NULL;
}

fl_status load_from_pipe(const fl_config *config, const GByteArray *file, fl_filter **filter) {
    (void)signal(SIGPIPE, SIG_IGN);
    cr_assert_eq(mkfifo("pipe", 0600), 0);
    GThread *feeder = g_thread_new(NULL, feed_pipe, (void *)file);
    const fl_status status = fl_load_file(config, "pipe", filter, NULL);
    g_thread_join(feeder);
    unlink("pipe");
    return status;
}

static void *allocate(void *context, size_t size, size_t alignment) {
    meter *books = context;
    books->largest = MAX(books->largest, size);
    if (++books->requests == books->failing_request) {
        return NULL;
    }
    books->held += size;
    return fl_default_allocator()->allocate(NULL, size, alignment);
}

static void release(void *context, void *memory, size_t size) {
    ((meter *)context)->held -= size;
    fl_default_allocator()->release(NULL, memory, size);
}

fl_config metered(meter *books) {
    *books = (meter){.allocator = {.allocate = allocate, .release = release, .context = books}};
    return (fl_config){.allocator = &books->allocator};
}
