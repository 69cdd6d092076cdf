#include "tests/datasets/reading.h"

#include <criterion/criterion.h>
#include <gio/gio.h>
#include <inttypes.h>

static void keep_note(const char *message, void *context) {
    g_string_append_printf(context, "%s\n", message);
}

reading *reading_new(key_options options) {
    reading *result = g_new(reading, 1);
    *result = (reading){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL), NULL, options};
    result->options.note = keep_note;
    result->options.note_context = result->notes;
    return result;
}

void reading_free(reading *result) {
    g_string_free(result->keys, true);
    g_string_free(result->rows, true);
    g_string_free(result->notes, true);
    g_clear_error(&result->error);
    g_free(result);
}

static void append_ended(GString *text, fl_key more, char end) {
    g_string_append_c(g_string_append_len(text, more.data, (gssize)more.size), end);
}

static reading *drain(key_reader *reader, reading *result) {
    key_rows rows;
    while (key_reader_next(reader, &rows, &result->error)) {
        if (rows.header.size) {
            append_ended(g_string_append_c(result->rows, '<'), rows.header, '>');
        }
        for (size_t i = 0; i < rows.keys.count; i++) {
            if (rows.keys.kind == FL_KEYS_BYTES) {
                append_ended(result->keys, rows.keys.bytes[i], '|');
            } else {
                g_string_append_printf(result->keys, "%" PRIu64 "|", rows.keys.u64[i]);
            }
            g_string_append_printf(result->rows, "%" PRIu64 ":", rows.lines[i]);
            append_ended(result->rows, rows.rows[i], '|');
        }
    }
    key_reader_free(reader);
    return result;
}

reading *read_memory(const char *name, fl_key data, key_options options) {
    reading *result = reading_new(options);
    return drain(key_reader_new_from_memory(name, data.data, data.size, &result->options), result);
}

reading *read_paths(const char *const *paths, key_options options) {
    reading *result = reading_new(options);
    return drain(key_reader_new(paths, &result->options), result);
}

static void check_case(const reader_case *wanted, fl_key data, size_t index) {
    g_autoptr(reading) got = read_memory(wanted->name ? wanted->name : "in", data, wanted->options);
    const char *message = got->error ? got->error->message : got->notes->str;
    cr_expect(g_str_equal(got->keys->str, wanted->keys), "case %zu gave %s", index, got->keys->str);
    cr_expect((got->error != NULL) == wanted->fails &&
                  (wanted->message ? strstr(message, wanted->message) != NULL : !*message),
              "case %zu said: %s", index, message);
}

void check_cases(const reader_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        check_case(&cases[i], cases[i].data, i);
        g_autoptr(GBytes) packed = gzip_bytes(cases[i].data);
        check_case(&cases[i], (fl_key){g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)},
                   i);
    }
}

GBytes *gzip_bytes(fl_key data) {
    g_autoptr(GZlibCompressor) packer = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    const size_t room = data.size + 1024;
    char *packed = g_malloc(room);
    size_t taken = 0;
    size_t size = 0;
    cr_assert_eq(g_converter_convert(G_CONVERTER(packer), data.data, data.size, packed, room,
                                     G_CONVERTER_INPUT_AT_END, &taken, &size, NULL),
                 G_CONVERTER_FINISHED);
    return g_bytes_new_take(packed, size);
}

void write_keys(const char *path, const char *text) {
    cr_assert(g_file_set_contents(path, text, -1, NULL));
}
