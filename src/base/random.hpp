#pragma once

#include <cstdint>
#include <random>

namespace texup {

// The same numbers on every platform, which the standard's distributions do not promise.
class Random {
public:
    // Each `stream` of a seed is a sequence of its own.
    explicit Random(uint64_t seed, uint64_t stream = 0) : engine_(seed * 0x9e3779b97f4a7c15U + stream) {}

    int below(int count) { return static_cast<int>(engine_() % static_cast<uint64_t>(count)); }
    float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 40) * 0x1p-24F; }

private:
    std::mt19937_64 engine_;
};

}  // namespace texup
