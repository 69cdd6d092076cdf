/* A plug-in that accepts every key and finds none. */
#include <filterlab.h>

static fl_status create(const fl_plan *plan, const fl_context *context, void **state) {
    (void)plan;
    (void)context;
    *state = NULL;
    return FL_OK;
}

static void destroy(void *state) {
    (void)state;
}

/* FL_OK is also FL_ABSENT. */
static fl_status ignore(void *state, const void *key, size_t size) {
    (void)state;
    (void)key;
    (void)size;
    return FL_OK;
}

static const fl_variant forgetful = {.abi = FL_ABI_VERSION,
                                     .capabilities = FL_CAP_INSERT,
                                     .name = "forgetful",
                                     .summary = "loses every key",
                                     .create = create,
                                     .destroy = destroy,
                                     .ops = {.insert.bytes = ignore, .query.bytes = ignore}};

const fl_registry *fl_plugin(void) {
    static const fl_variant *const variants[] = {&forgetful};
    static const fl_registry registry = {variants, 1};
    return &registry;
}
