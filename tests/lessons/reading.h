/* Runs a lesson as a student would, and reads its JSON. */
#ifndef TESTS_LESSONS_READING_H
#define TESTS_LESSONS_READING_H

#include "tests/cli/command.h"

/* Fails the test unless the lesson ran, with a figure in every cell and no stray NaN in its text.
 */
json_t *lesson_json(const char *arguments);

json_t *part_rows(const json_t *lesson, const char *part);

/* A negative row counts from the end. */
double figure_at(const json_t *lesson, const char *part, int row, const char *member);
const char *words_at(const json_t *lesson, const char *part, int row, const char *member);

gboolean part_says(const json_t *lesson, const char *part, const char *words);

#endif
