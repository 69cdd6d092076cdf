/* Plug-ins: shared objects whose fl_plugin() adds variants to the built-in ones. */
#ifndef HARNESS_PLUGINS_H
#define HARNESS_PLUGINS_H

#include <glib.h>

#include "filterlab.h"

typedef struct plugin_set plugin_set;

/* `paths` ends with NULL, and may itself be NULL for the built-in variants alone. A path without a
 * slash names a file in the working directory. Returns NULL if any plug-in is unusable. */
plugin_set *plugins_load(char *const *paths, GError **error);

/* The built-in variants, then those of each plug-in in order. */
const fl_registry *plugins_registry(const plugin_set *plugins);

/* Unloads the code, so destroy every filter and drop every descriptor first. */
void plugins_free(plugin_set *plugins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(plugin_set, plugins_free)

#endif
