// The classical filter, filter<T, K>. Each probe costs time, so fewer are worth 1% of space.
#include "layout.hpp"

template <std::size_t... I> static std::vector<Layout> layouts(std::index_sequence<I...>) {
    return {Shape<I + 1, boost::bloom::block<unsigned char, 1>>::layout...};
}

const Family standard_family = {layouts(std::make_index_sequence<20>()), 1.01};
