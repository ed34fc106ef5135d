#pragma once

#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

namespace texup {

// Takes pages that are zero already and does not touch them, so a cut file whose header promises gigabytes costs none.
template <class T>
struct ZeroedAllocator {
    using value_type = T;

    ZeroedAllocator() = default;
    template <class U>
    explicit ZeroedAllocator(const ZeroedAllocator<U>&) {}

    T* allocate(size_t count) {
        if (void* memory = std::calloc(count, sizeof(T))) return static_cast<T*>(memory);
        throw std::bad_alloc();
    }
    void deallocate(T* memory, size_t) { std::free(memory); }
    void construct(T*) {}
    bool operator==(const ZeroedAllocator&) const = default;
};

using ZeroedBytes = std::vector<uint8_t, ZeroedAllocator<uint8_t>>;

}  // namespace texup
