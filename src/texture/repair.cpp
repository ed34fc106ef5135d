#include "texture/repair.hpp"

namespace texup {
namespace {

float key_value(const Key& key, size_t channel) { return static_cast<float>(key[channel]) / 255; }

bool is_near_key(std::span<const Plane> colors, size_t texel, const Key& key, float steps) {
    for (size_t c = 0; c < key.size(); ++c) {
        if (!(std::abs(colors[c % colors.size()][texel] - key_value(key, c)) * 255 <= steps)) return false;
    }
    return true;
}

}  // namespace

Plane without_non_finite(const Plane& plane) {
    Plane result = trimmed(plane, 1);
    for (int y = 0; y < result.height(); ++y) {
        for (int x = 0; x < result.width(); ++x) {
            if (std::isfinite(result.at(x, y))) continue;
            double sum = 0;
            int count = 0;
            for (int i = 0; i < 9; ++i) {
                const float value = plane.at(x + i % 3, y + i / 3);
                sum += std::isfinite(value) ? value : 0;
                count += std::isfinite(value);
            }
            result.at(x, y) = static_cast<float>(sum / std::max(count, 1));
        }
    }
    return result;
}

void compress_light(Plane& plane) {
    for (float& value : plane.values()) value = std::copysign(std::sqrt(std::abs(value)), value);
}

void expand_light(Plane& plane, Depth depth) {
    const float largest = depth == Depth::f16 ? 65504 : std::numeric_limits<float>::max();
    for (float& value : plane.values()) value = std::clamp(value * std::abs(value), -largest, largest);
}

void keep_energy(const Plane& source, Plane& result) {
    const int margin = (source.width() - result.width() / 2) / 2;
    for (int y = 0; y < result.height(); y += 2) {
        for (int x = 0; x < result.width(); x += 2) {
            const std::array block{&result.at(x, y), &result.at(x + 1, y), &result.at(x, y + 1),
                                   &result.at(x + 1, y + 1)};
            const double wanted = source.at(x / 2 + margin, y / 2 + margin);
            Range range;
            double mean = 0;
            for (int i = 0; i < 9; ++i)
                range.include(source.at(x / 2 + margin - 1 + i % 3, y / 2 + margin - 1 + i / 3));
            for (const float* value : block) {
                range.include(*value);
                mean += *value / 4.0;
            }
            if (mean == wanted) continue;
            // Shrinking towards one end of the range moves the mean, and can make neither a dark ring nor a bright one.
            const double anchor = mean > wanted ? range.low : range.high, kept = (wanted - anchor) / (mean - anchor);
            for (float* value : block) *value = static_cast<float>(anchor + (*value - anchor) * kept);
        }
    }
}

void keep_length(const NormalLength& normal, const Planes& source, Planes& result) {
    const auto lengths_of = [&normal](const Planes& planes) {
        const float scale = normal.scale, offset = normal.offset;
        Plane lengths(planes[0].width(), planes[0].height());
        for (size_t i = 0; i < lengths.size(); ++i) {
            const float x = planes[0][i] * scale + offset, y = planes[1][i] * scale + offset,
                        z = planes[2][i] * scale + offset;
            lengths[i] = std::sqrt(x * x + y * y + z * z);
        }
        return lengths;
    };
    const Plane own = enlarge(lengths_of(source), Filter::nearest, result[0].width() / source[0].width());
    Plane gains = lengths_of(result);
    const float length = normal.length, zero = -normal.offset / normal.scale;
    for (size_t i = 0; i < gains.size(); ++i)
        gains[i] = std::abs(own[i] - length) < 0.2F && gains[i] > 1e-3F ? length / gains[i] : 1;
    for (size_t c = 0; c < 3; ++c) {
        if (normal.constant[c]) continue;
        for (size_t i = 0; i < gains.size(); ++i) result[c][i] = zero + (result[c][i] - zero) * gains[i];
    }
}

Plane key_coverage(std::span<const Plane> colors, const Key& key) {
    Plane coverage(colors[0].width(), colors[0].height());
    for (size_t i = 0; i < coverage.size(); ++i) coverage[i] = is_near_key(colors, i, key, 0.5F) ? 0 : 1;
    return coverage;
}

void apply_key(std::span<Plane> colors, const Plane& coverage, const Key& key) {
    for (size_t i = 0; i < coverage.size(); ++i) {
        if (coverage[i] < 0.5F) {
            for (size_t c = 0; c < colors.size(); ++c) colors[c][i] = key_value(key, c);
        } else if (is_near_key(colors, i, key, 0.51F)) {
            colors[0][i] = key_value(key, 0) + (key[0] < 128 ? 1.0F : -1.0F) / 255;
        }
    }
}

}  // namespace texup
