#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace texup {

// Of one value: integers stand for 0 to 1.
enum class Depth { u8, u16, f16, f32 };

// What lies beyond the border. `mirror` repeats the border texel, as a GPU's mirrored repeat does.
enum class Edge { mirror, wrap, clamp };

// Bicubic is Catmull-Rom, and Lanczos has three lobes. Nearest is the box filter when it reduces.
enum class Filter { nearest, bilinear, bicubic, lanczos };

// What a texture holds. `pixel` is pixel art or a mask of identifiers, which must get no new colours.
enum class Kind { color, normal, data, pixel };

// Coverage says how much of the colour shows. Data is one more channel.
enum class AlphaUse { coverage, data };

// How a call may use the machine. Callers in one process each have their own.
struct Context {
    int threads = 0;           // 0 for all that the process may use
    int max_side = 32768;      // of an input
    std::uint64_t memory = 0;  // the bytes that an input's texels may take; 0 for all that the process may use

    // Hears how many of a picture's rows are done, from one thread at a time.
    std::function<void(int done, int rows)> progress;

    // Once this is true, the work stops within a tile. Setting it is safe in a signal handler.
    const std::atomic<bool>* stop = nullptr;

    // Is called before each look at `stop`, from any thread, and so may set it.
    std::function<void()> poll;
};

}  // namespace texup
