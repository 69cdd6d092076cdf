#ifndef FILTERLAB_DATASETS_GENERATORS_H
#define FILTERLAB_DATASETS_GENERATORS_H

#include "datasets/datasets.h"

/* Appends the keys and probes with these numbers to a buffer that has room for that many. */
void dataset_append(const dataset *data, uint64_t seed, const uint64_t *numbers, size_t count,
                    key_buffer *buffer);

#endif
