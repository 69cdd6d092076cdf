/* What the tests of the commands on filter files share. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include <filterlab.h>

#include "tests/cli/command.h"

/* A workspace with key files: a (1 to 1000), b (1001 to 2000), all, and 2,000 others in absent. */
void files_enter(void);

/* Runs filterlab, and asserts its status and a part of its messages; "" means that it has none. */
void expect(int status, const char *message, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* What `query -c` prints, and a figure of `info --json`. */
long query_count(const char *filter, const char *keys);
double figure_of(const char *arguments, const char *name);

/* Asserts that the file equals the one called "before". */
void assert_unchanged(const char *path);

#endif
