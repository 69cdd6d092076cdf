#include "foreign/stride.h"

#include <math.h>

#include "core/plan.h"
#include "foreign/murmur.h"

static double rate_at_fill(uint64_t bits, unsigned probes, double fill) {
    (void)bits;
    return pow(fill, probes);
}

double fl_stride_model(uint64_t bits, unsigned probes, double keys) {
    return rate_at_fill(bits, probes, -expm1(keys * probes * log1p(-1 / (double)bits)));
}

void fl_stride_stats(const fl_bit_array *array, fl_stats *stats) {
    uint64_t set = 0;
    const uint64_t bytes = array->bits / 8;
    for (uint64_t at = 0; at < bytes; at += 8) {
        set += fl_popcount(fl_load_part(array->data + at, (size_t)fl_min(8, bytes - at)));
    }
    fl_estimate_from_fill(set, array->bits, array->probes, stats);
    stats->expected_fpr = rate_at_fill(array->bits, array->probes, stats->fill);
}
