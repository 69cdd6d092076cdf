/* Runs `filterlab replay` and reads its JSON. */
#ifndef TESTS_REPLAY_PLAYING_H
#define TESTS_REPLAY_PLAYING_H

#include "tests/cli/command.h"

#include <criterion/criterion.h>
#include <stdint.h>

void put_file(const char *name, const char *text);

/* With --no-timing --json. Fails the test unless the exit status is 0. */
json_t *play(const char *arguments);

const json_t *setup_named(const json_t *result, const char *name);

/* A setup's own figure, or else that of its total. Fails the test if there is none. */
double setup_figure(const json_t *result, const char *name, const char *figure);

/* Asserts that one of the conclusions has this text. */
void assert_concludes(const json_t *result, const char *text);

#endif
