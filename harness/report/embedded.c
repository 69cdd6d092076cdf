/* The embedded files are a GResource, which registers itself before main(). */
#include "harness/report/embedded.h"

#include <gio/gio.h>

/* An uncompressed resource ends with a NUL and points into the executable, so it outlives `bytes`.
 */
const char *embedded_text(const char *path) {
    g_autofree char *name = g_strconcat("/filterlab/", path, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(name, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}
