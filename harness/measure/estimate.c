#include "harness/measure/estimate.h"

#include <math.h>

static const double Z_95 = 1.959964;

estimate estimate_rate(uint64_t hits, uint64_t trials) {
    double n = (double)trials;
    double rate = (double)hits / n;
    double weight = Z_95 * Z_95 / n;
    double centre = (rate + weight / 2) / (1 + weight);
    double reach = Z_95 * sqrt(rate * (1 - rate) / n + weight / (4 * n)) / (1 + weight);
    return (estimate){.value = rate,
                      .low = hits == 0 ? 0 : centre - reach,
                      .high = hits == trials ? 1 : centre + reach};
}
