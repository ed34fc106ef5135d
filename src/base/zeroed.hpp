#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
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

    // Such as a band, whose memory is best used again.
    static bool is_small(size_t count) { return count * sizeof(T) <= 4 << 20; }

    T* allocate(size_t count) {
        if (is_small(count))
            return static_cast<T*>(std::memset(std::allocator<T>().allocate(count), 0, count * sizeof(T)));
        if (void* memory = std::calloc(count, sizeof(T))) return static_cast<T*>(memory);
        throw std::bad_alloc();
    }
    void deallocate(T* memory, size_t count) {
        is_small(count) ? std::allocator<T>().deallocate(memory, count) : std::free(memory);
    }
    void construct(T*) {}
    bool operator==(const ZeroedAllocator&) const = default;
};

using ZeroedBytes = std::vector<uint8_t, ZeroedAllocator<uint8_t>>;

}  // namespace texup
