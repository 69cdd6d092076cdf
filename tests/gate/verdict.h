/* What the tests of the gate share. */
#ifndef TESTS_GATE_VERDICT_H
#define TESTS_GATE_VERDICT_H

#include "tests/cli/command.h"

#include <criterion/criterion.h>
#include <string.h>

/* Runs the gate, and asserts its status and a part of what it printed on either stream. */
static inline void expect_gate(const char *arguments, int status, const char *text) {
    g_autoptr(outcome) run = filterlab("gate %s 2>&1", arguments);
    cr_assert(run->status == status && strstr(run->out, text),
              "gate %s: wanted %d and '%s': %d, %s", arguments, status, text, run->status,
              run->out);
}

#endif
