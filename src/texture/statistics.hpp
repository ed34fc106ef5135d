#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "image/image.hpp"
#include "image/range.hpp"

namespace texup {

// Of every finite value.
std::vector<Range> channel_ranges(const Image& image);

// Says how many texels hold NaN or infinity, and where the first is. Empty if none does.
std::string describe_non_finite(const Image& image);

bool is_grey(const Image& image);

// From a sample of the colour channels, read as vectors.
struct NormalStatistics {
    float scale = 2, offset = -1;  // from a stored value to a component
    std::array<float, 3> mean{};
    std::array<bool, 3> constant{};
    bool grey = true;
    bool blue_empty = false;
    float length = 0;  // the median
    // Shares of the texels whose length is within 1.5% and 5% of that, and within 25% of 1.
    float tight = 0, close = 0, roughly_unit = 0;

    // Tangent-space vectors gather round +Z.
    bool centred() const { return !grey && std::abs(mean[0]) < 0.2F && std::abs(mean[1]) < 0.2F; }
    bool looks_like_normals() const;
};

NormalStatistics normal_statistics(const Image& image);

// Which way a normal map's green points: up is OpenGL's convention, and down is DirectX's.
enum class Green { up, down, unknown };

// The slopes of a surface have no curl, which holds for one sign of green only.
Green green_direction(const Image& image);

}  // namespace texup
