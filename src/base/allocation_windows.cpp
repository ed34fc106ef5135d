// The heap hands large blocks back to the system at once, so each tile would pay for new pages. This keeps the last
// few, as mallopt() has glibc do. They are still the C library's, so a module may free them.
#ifdef _WIN32
#include <malloc.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <utility>

namespace {

class SpareBlocks {
public:
    explicit constexpr SpareBlocks(void (*release)(void*)) : release_(release) {}

    // Null if there is none of that size.
    void* take(size_t bytes) {
        if (!suits(bytes)) return nullptr;
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
        return found == blocks_.end() ? nullptr : std::exchange(*found, {}).memory;
    }

    void give(void* memory, size_t bytes) {
        if (memory && suits(bytes)) {
            const std::lock_guard lock(mutex_);
            const auto empty = std::ranges::find(blocks_, 0U, &Block::bytes);
            memory = std::exchange(empty != blocks_.end() ? *empty : blocks_[turn_++ % blocks_.size()], {memory, bytes})
                         .memory;
        }
        release_(memory);
    }

private:
    struct Block {
        void* memory = nullptr;
        size_t bytes = 0;
    };
    static bool suits(size_t bytes) { return bytes >= 128 << 10 && bytes <= 8 << 20; }

    void (*release_)(void*);
    std::array<Block, 32> blocks_{};
    size_t turn_ = 0;
    struct {
        SRWLOCK state = SRWLOCK_INIT;  // MinGW's std::mutex is not ready before other files' constructors run

        void lock() { AcquireSRWLockExclusive(&state); }
        void unlock() { ReleaseSRWLockExclusive(&state); }
    } mutex_;
};

constinit SpareBlocks plain_spares([](void*memory) { std::free(memory); }),
    aligned_spares([](void*memory) { _aligned_free(memory); });

void* obtained(void* memory) { return memory ? memory : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t bytes) {
    void* spare = plain_spares.take(bytes);
    return spare ? spare : obtained(std::malloc(std::max<size_t>(bytes, 1)));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t bytes) noexcept { plain_spares.give(memory, bytes); }

// Nothing here asks for more than a cache line, so any spare will do.
void* operator new(size_t bytes, std::align_val_t alignment) {
    void* spare = aligned_spares.take(bytes);
    return spare ? spare
                 : obtained(_aligned_malloc(std::max<size_t>(bytes, 1),
                                            std::max<size_t>(static_cast<size_t>(alignment), 64)));
}
void operator delete(void* memory, std::align_val_t) noexcept { _aligned_free(memory); }
void operator delete(void* memory, size_t bytes, std::align_val_t) noexcept { aligned_spares.give(memory, bytes); }
#endif
