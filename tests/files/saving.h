/* Shorthands for tests of saved filters. */
#ifndef TESTS_FILES_SAVING_H
#define TESTS_FILES_SAVING_H

#include "tests/filters/cases.h"

/* Holds the integers below `count`. */
fl_filter *built_filter(const char *spec, uint64_t capacity, size_t count);

/* These two assert that they succeed. */
GByteArray *saved(const fl_filter *filter);
fl_filter *reloaded(const fl_config *config, const fl_filter *filter);

/* Asserts that loading fails with this status, and a message that has these words. */
void assert_refused(const fl_config *config, const GByteArray *file, fl_status status,
                    const char *words);

void write_file(const char *path, const GByteArray *file);

/* Loads the bytes from a named pipe in the current folder. */
fl_status load_from_pipe(const fl_config *config, const GByteArray *file, fl_filter **filter);

/* An allocator that keeps accounts, and fails one request if told to. */
typedef struct meter {
    fl_allocator allocator;
    size_t largest, held;
    size_t requests, failing_request; /* counted from 1 */
} meter;

fl_config metered(meter *books);

#endif
