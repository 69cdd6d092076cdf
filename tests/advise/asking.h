/* Runs `filterlab advise --json` and reads its answer. */
#ifndef TESTS_ADVISE_ASKING_H
#define TESTS_ADVISE_ASKING_H

#include "tests/cli/command.h"

#include <stdbool.h>

/* Asserts the exit status. */
json_t *ask(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Members of the recommendation, which must be there. */
const char *advised_text(const json_t *answer, const char *name);
double advised_figure(const json_t *answer, const char *name);

/* Whether any of the recommendation's text has these words. */
bool mentions(const json_t *answer, const char *words);

/* The row of the first filter whose name starts so, which must be there. */
const json_t *row_of(const json_t *answer, const char *filter);

void assert_ruled_out(const json_t *answer, const char *filter, const char *reason);

#endif
