#include "tests/replay/playing.h"

#include <string.h>

void put_file(const char *name, const char *text) {
    cr_assert(g_file_set_contents(name, text, -1, NULL));
}

json_t *play(const char *arguments) {
    g_autoptr(outcome) run = filterlab("replay --no-timing --json %s", arguments);
    assert_outcome(run, 0, NULL);
    return outcome_json(run);
}

const json_t *setup_named(const json_t *result, const char *name) {
    const json_t *setups = json_object_get(result, "filters");
    for (size_t i = 0; i < json_array_size(setups); i++) {
        const json_t *setup = json_array_get(setups, i);
        if (g_str_equal(json_string_value(json_object_get(setup, "name")), name)) {
            return setup;
        }
    }
    return NULL;
}

double setup_figure(const json_t *result, const char *name, const char *figure) {
    const json_t *setup = setup_named(result, name);
    const json_t *value = json_object_get(setup, figure);
    value = value ? value : json_object_get(json_object_get(setup, "total"), figure);
    cr_assert(json_is_number(value), "%s has no %s", name, figure);
    return json_number_value(value);
}

void assert_concludes(const json_t *result, const char *text) {
    g_autofree char *all = json_dumps(json_object_get(result, "conclusions"), 0);
    cr_assert(strstr(all, text), "no '%s' in %s", text, all);
}
