#include "tests/advise/asking.h"

#include <criterion/criterion.h>
#include <stdlib.h>

json_t *ask(int status, const char *format, ...) {
    va_list list;
    va_start(list, format);
    g_autofree char *options = g_strdup_vprintf(format, list);
    va_end(list);
    g_autoptr(outcome) run = filterlab("advise --json %s", options);
    assert_outcome(run, status, NULL);
    return outcome_json(run);
}

const char *advised_text(const json_t *answer, const char *name) {
    const char *text =
        json_string_value(json_object_get(json_object_get(answer, "recommendation"), name));
    cr_assert_not_null(text, "no %s", name);
    return text;
}

double advised_figure(const json_t *answer, const char *name) {
    const json_t *figure = json_object_get(json_object_get(answer, "recommendation"), name);
    cr_assert(json_is_number(figure), "no %s", name);
    return json_number_value(figure);
}

bool mentions(const json_t *answer, const char *words) {
    char *text = json_dumps(json_object_get(answer, "recommendation"), 0);
    const bool found = strstr(text, words);
    free(text);
    return found;
}

const json_t *row_of(const json_t *answer, const char *filter) {
    const json_t *rows = json_object_get(answer, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (g_str_has_prefix(json_string_value(json_object_get(json_array_get(rows, i), "filter")),
                             filter)) {
            return json_array_get(rows, i);
        }
    }
    cr_assert_fail("no row for %s", filter);
    return NULL;
}

void assert_ruled_out(const json_t *answer, const char *filter, const char *reason) {
    const char *given = json_string_value(json_object_get(row_of(answer, filter), "skipped"));
    cr_assert(given && strstr(given, reason), "%s: %s", filter, given ? given : "not ruled out");
}
