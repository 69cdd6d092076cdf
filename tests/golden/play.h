/* One fixed run of calls on a filter, reduced to digests. */
#ifndef TESTS_GOLDEN_PLAY_H
#define TESTS_GOLDEN_PLAY_H

#include "filterlab.h"

enum {
    MOST_KEYS = 2200003,    /* enough for a batch to be sorted by region of a 33 MiB table */
    MOST_REVISITED = 50003, /* more keys than this are integers, and go by batches alone */
    LONGEST_KEY = 300
};

typedef struct trace {
    uint64_t bytes;    /* of the filters, added up */
    uint64_t contents; /* of the tables after each change */
    uint64_t answers;  /* of every status and result */
} trace;

void make_keys(void);
fl_batch keys_of(fl_key_kind kind);

/* Extends the trace by a filter of `count` keys. A refusal to make it is one more answer. */
void play(const fl_config *config, size_t count, trace *so_far);

/* Ends the program unless the condition holds, so that a fault never becomes a golden digest. */
void require(bool condition, const fl_config *config, const char *fault);

#endif
