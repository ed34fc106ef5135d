#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace texup {

// A vector load that straddles two cache lines costs two.
template <class T>
struct CacheLineAllocator {
    using value_type = T;
    static constexpr std::align_val_t line{64};

    CacheLineAllocator() = default;
    template <class U>
    explicit CacheLineAllocator(const CacheLineAllocator<U>&) {}

    T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
    void deallocate(T* memory, [[maybe_unused]] size_t count) {
#ifdef __cpp_sized_deallocation
        ::operator delete(memory, count * sizeof(T), line);
#else
        ::operator delete(memory, line);
#endif
    }
    bool operator==(const CacheLineAllocator&) const = default;
};

using AlignedFloats = std::vector<float, CacheLineAllocator<float>>;

}  // namespace texup
