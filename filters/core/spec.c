#include "core/spec.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const fl_param seed_param = {.name = "seed", .most = (double)UINT64_MAX};

static void append(char *text, size_t size, const char *separator, const char *word) {
    const size_t used = strlen(text);
    (void)snprintf(text + used, size - used, "%s%s", used ? separator : "", word);
}

static fl_status read_variant(const char *name, const fl_registry *registry,
                              const fl_variant **variant, fl_error *error) {
    *variant = fl_registry_find(registry, name);
    if (*variant) {
        return FL_OK;
    }
    char known[sizeof error->message] = "";
    for (size_t i = 0; i < registry->count; i++) {
        append(known, sizeof known, ", ", registry->variants[i]->name);
    }
    return fl_fail(error, FL_ERR_ARGUMENT, "unknown filter '%.40s'; the filters are %s", name,
                   known);
}

static fl_status read_choice(const fl_param *param, const char *text, fl_value *value,
                             fl_error *error) {
    char known[sizeof error->message] = "";
    for (value->integer = 0; param->choices[value->integer]; value->integer++) {
        if (strcmp(text, param->choices[value->integer]) == 0) {
            return FL_OK;
        }
        append(known, sizeof known, ", ", param->choices[value->integer]);
    }
    return fl_fail(error, FL_ERR_ARGUMENT, "%s is one of %s, not '%s'", param->name, known, text);
}

static fl_status read_duration(const fl_param *param, const char *text, fl_value *value,
                               fl_error *error) {
    if (fl_parse_duration(text, &value->integer) && (double)value->integer >= param->least &&
        (double)value->integer <= param->most) {
        return FL_OK;
    }
    return fl_fail(error, FL_ERR_ARGUMENT,
                   "%s is a time with its unit, such as 90s or 1h, from %s to %s, not '%s'",
                   param->name, fl_format_duration((uint64_t)param->least).text,
                   fl_format_duration((uint64_t)param->most).text, text);
}

static fl_status read_value(const fl_param *param, const char *text, const fl_registry *registry,
                            fl_value *value, fl_error *error) {
    if (param->type == FL_PARAM_VARIANT) {
        return read_variant(text, registry, &value->variant, error);
    }
    if (param->type == FL_PARAM_CHOICE) {
        return read_choice(param, text, value, error);
    }
    if (param->type == FL_PARAM_DURATION) {
        return read_duration(param, text, value, error);
    }
    const bool real = param->type == FL_PARAM_REAL;
    if (real ? fl_parse_real(text, &value->real) : fl_parse_count(text, &value->integer)) {
        const double number = real ? value->real : (double)value->integer;
        if (number >= param->least && number <= param->most) {
            return FL_OK;
        }
    }
    return fl_fail(error, FL_ERR_ARGUMENT, "%s is a %snumber from %g to %g, not '%s'", param->name,
                   real ? "" : "whole ", param->least, param->most, text);
}

/* `given` has a bit for each parameter read so far, the seed's last. */
static fl_status read_setting(char *setting, const fl_registry *registry, fl_plan *plan,
                              uint32_t *given, fl_error *error) {
    const fl_variant *variant = plan->variant;
    const char *name = strsep(&setting, "=");
    char known[sizeof error->message] = "";
    for (size_t i = 0; i <= variant->param_count; i++) {
        const fl_param *param = i < variant->param_count ? &variant->params[i] : &seed_param;
        append(known, sizeof known, ", ", param->name);
        if (strcmp(name, param->name) != 0) {
            continue;
        }
        if (*given & 1U << i) {
            return fl_fail(error, FL_ERR_ARGUMENT, "%s is given twice", name);
        }
        *given |= 1U << i;
        fl_value value = {0};
        const fl_status status = read_value(param, setting ? setting : "", registry, &value, error);
        if (param == &seed_param) {
            plan->seed = value.integer;
        } else {
            plan->params[i] = value;
        }
        return status;
    }
    return fl_fail(error, FL_ERR_ARGUMENT, "%s has no parameter '%.40s'; it has %s", variant->name,
                   name, known);
}

fl_status fl_read_spec(const char *text, const fl_registry *registry, fl_plan *plan,
                       fl_error *error) {
    fl_spec copy;
    if (!text || strlen(text) >= sizeof copy.text) {
        return fl_fail(error, FL_ERR_ARGUMENT, "name a filter, in fewer than %zu characters",
                       sizeof copy.text);
    }
    char *rest = memcpy(copy.text, text, strlen(text) + 1);
    fl_status status = read_variant(strsep(&rest, ":"), registry, &plan->variant, error);
    if (status != FL_OK) {
        return status;
    }
    const fl_variant *variant = plan->variant;
    if (variant->abi != FL_ABI_VERSION || variant->param_count > FL_MAX_PARAMS) {
        return fl_fail(error, FL_ERR_ARGUMENT, "%s was written for another version of filterlab",
                       variant->name);
    }
    plan->seed = FL_DEFAULT_SEED;
    uint32_t given = 0;
    while (status == FL_OK && rest) {
        status = read_setting(strsep(&rest, ":"), registry, plan, &given, error);
    }
    for (size_t i = 0; status == FL_OK && i < variant->param_count; i++) {
        const fl_param *param = &variant->params[i];
        if (param->initial && !(given & 1U << i)) {
            status = read_value(param, param->initial, registry, &plan->params[i], error);
        }
    }
    return status;
}

/* The fewest digits that read back as the same number, with a point in every locale. */
static void format_real(double real, fl_value_text *out) {
    double parsed = 0;
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(out->text, sizeof out->text, "%.*g", digits, real);
        char *comma = strchr(out->text, ',');
        if (comma) {
            *comma = '.';
        }
        if (fl_parse_real(out->text, &parsed) && parsed == real) {
            return;
        }
    }
}

fl_value_text fl_format_value(const fl_param *param, fl_value value) {
    fl_value_text out = {""};
    switch (param->type) {
    case FL_PARAM_INTEGER:
        (void)snprintf(out.text, sizeof out.text, "%" PRIu64, value.integer);
        break;
    case FL_PARAM_REAL:
        format_real(value.real, &out);
        break;
    case FL_PARAM_CHOICE:
        append(out.text, sizeof out.text, "", param->choices[value.integer]);
        break;
    case FL_PARAM_DURATION:
        return fl_format_duration(value.integer);
    case FL_PARAM_VARIANT:
        append(out.text, sizeof out.text, "", value.variant ? value.variant->name : "");
        break;
    }
    return out;
}

static void append_setting(fl_spec *spec, const fl_param *param, fl_value value) {
    append(spec->text, sizeof spec->text, ":", param->name);
    append(spec->text, sizeof spec->text, "=", fl_format_value(param, value).text);
}

fl_spec fl_plan_spec(const fl_plan *plan) {
    const fl_variant *variant = plan->variant;
    fl_spec spec = {""};
    append(spec.text, sizeof spec.text, "", variant->name);
    for (size_t i = 0; i < variant->param_count; i++) {
        if (plan->params[i].integer != 0 || variant->params[i].initial) {
            append_setting(&spec, &variant->params[i], plan->params[i]);
        }
    }
    if (plan->seed != FL_DEFAULT_SEED) {
        append_setting(&spec, &seed_param, (fl_value){.integer = plan->seed});
    }
    return spec;
}
