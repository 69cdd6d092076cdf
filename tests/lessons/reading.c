#include "tests/lessons/reading.h"

#include <criterion/criterion.h>
#include <string.h>

json_t *lesson_json(const char *arguments) {
    g_autoptr(outcome) run = filterlab("lesson %s --json", arguments);
    assert_outcome(run, 0, NULL);
    cr_assert_not(g_regex_match_simple("\\b(nan|inf|null)\\b|\\w  \\w| [.,] ", run->out, 0, 0),
                  "a figure is missing from: %s", run->out);
    return outcome_json(run);
}

static json_t *part_named(const json_t *lesson, const char *name) {
    const json_t *parts = json_object_get(lesson, "parts");
    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_t *part = json_array_get(parts, i);
        if (g_str_equal(json_string_value(json_object_get(part, "name")), name)) {
            return part;
        }
    }
    cr_assert_fail("no part is called %s", name);
    return NULL;
}

json_t *part_rows(const json_t *lesson, const char *part) {
    return json_object_get(part_named(lesson, part), "rows");
}

static json_t *cell_at(const json_t *lesson, const char *part, int row, const char *member) {
    const json_t *rows = part_rows(lesson, part);
    json_t *cell =
        json_object_get(json_array_get(rows, row + (row < 0 ? json_array_size(rows) : 0)), member);
    cr_assert_not_null(cell, "%s has no %s in row %d", part, member, row);
    return cell;
}

double figure_at(const json_t *lesson, const char *part, int row, const char *member) {
    return json_number_value(cell_at(lesson, part, row, member));
}

const char *words_at(const json_t *lesson, const char *part, int row, const char *member) {
    return json_string_value(cell_at(lesson, part, row, member));
}

gboolean part_says(const json_t *lesson, const char *part, const char *words) {
    const json_t *text = json_object_get(part_named(lesson, part), "text");
    for (size_t i = 0; i < json_array_size(text); i++) {
        if (strstr(json_string_value(json_array_get(text, i)), words)) {
            return TRUE;
        }
    }
    return FALSE;
}
