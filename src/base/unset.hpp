#pragma once

#include <memory>
#include <vector>

namespace texup {

template <class T>
struct UnsetAllocator : std::allocator<T> {
    void construct(T*) {}
};

// Its new elements are not set to zero, which would take as long as filling them.
template <class T>
using UnsetVector = std::vector<T, UnsetAllocator<T>>;

}  // namespace texup
