// All of a key's bits in one aligned word, block<uint64_t, K>.
#include "layout.hpp"

template <std::size_t... I> static std::vector<Layout> layouts(std::index_sequence<I...>) {
    return {Shape<1, boost::bloom::block<uint64_t, I + 1>>::layout...};
}

const Family register_family = {layouts(std::make_index_sequence<12>()), 1.005};
