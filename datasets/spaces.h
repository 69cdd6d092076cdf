/* The spaces that --trim drops. The list is fixed, since a stored filter depends on it. */
#ifndef FILTERLAB_DATASETS_SPACES_H
#define FILTERLAB_DATASETS_SPACES_H

#include "filterlab.h"

/* Whether these `size` bytes are one space: ASCII white space, U+00A0, U+2000 to U+200B, U+202F or
 * U+3000. */
static inline bool is_space(const unsigned char *at, size_t size) {
    if (size == 1) {
        return at[0] == ' ' || (at[0] >= '\t' && at[0] <= '\r');
    }
    if (size == 2) {
        return at[0] == 0xc2 && at[1] == 0xa0;
    }
    return at[1] == 0x80 &&
           ((at[0] == 0xe2 && ((at[2] >= 0x80 && at[2] <= 0x8b) || at[2] == 0xaf)) ||
            (at[0] == 0xe3 && at[2] == 0x80));
}

/* The bytes in the space at the text's start or end; 0 if there is none. */
static inline size_t space_size(fl_key text, bool at_end) {
    const unsigned char *start = text.data;
#pragma GCC unroll 3
    for (size_t size = 1; size <= 3; size++) {
        if (size <= text.size && is_space(at_end ? start + text.size - size : start, size)) {
            return size;
        }
    }
    return 0;
}

static inline fl_key trim_spaces(fl_key text) {
    for (size_t size = 0; (size = space_size(text, false)) > 0;) {
        text = (fl_key){(const char *)text.data + size, text.size - size};
    }
    for (size_t size = 0; (size = space_size(text, true)) > 0;) {
        text.size -= size;
    }
    return text;
}

#endif
