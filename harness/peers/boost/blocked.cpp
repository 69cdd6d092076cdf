// The SIMD subfilters whose blocks are aligned and lie inside one cache line. Other probe counts
// and shorter strides save a few percent of space at most, but take Boost's unaligned path, which
// is several times slower.
#include "layout.hpp"

using boost::bloom::fast_multiblock32;
using boost::bloom::fast_multiblock64;

// A faster layout may take 5% more space. That keeps Boost's fastest, the first, at a rate of 1%.
const Family blocked_family = {
    {Shape<1, fast_multiblock32<8>>::layout, Shape<1, fast_multiblock64<4>>::layout,
     Shape<1, fast_multiblock64<8>>::layout, Shape<1, fast_multiblock32<16>>::layout},
    1.05};
