#include "image/image.hpp"

#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/context.hpp"
#include "base/error.hpp"

namespace texup {
namespace {

template <class Visit>
void with_type(Depth depth, Visit visit) {
    switch (depth) {
        case Depth::u8: return visit(uint8_t{});
        case Depth::u16: return visit(uint16_t{});
        case Depth::f16: return visit(Eigen::half{});
        case Depth::f32: return visit(float{});
    }
}

template <class T>
float decode(T value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<float>(value) / std::numeric_limits<T>::max();
    } else {
        return static_cast<float>(value);
    }
}

template <class T>
T encode(float value) {
    if constexpr (std::is_integral_v<T>) {
        constexpr float top = std::numeric_limits<T>::max();
        return static_cast<T>(static_cast<int>(std::min(top, std::max(0.0F, value * top + 0.5F))));  // NaN becomes 0
    } else if constexpr (std::is_same_v<T, Eigen::half>) {
        constexpr float top = 65504;
        return T(std::isfinite(value) ? std::clamp(value, -top, top) : value);
    } else {
        return value;
    }
}

// A `Count` of 0 takes it from `channels`.
template <class T, ptrdiff_t Count>
void interleave(const T* __restrict rows, ptrdiff_t channels, ptrdiff_t width, T* __restrict texels) {
    const ptrdiff_t count = Count > 0 ? Count : channels;
    for (ptrdiff_t x = 0; x < width; ++x) {
        for (ptrdiff_t c = 0; c < count; ++c) texels[x * count + c] = rows[c * width + x];
    }
}

}  // namespace

void check_limits(const Layout& layout) {
    if (const int most = current_context().max_side; std::max(layout.width, layout.height) > most)
        fail("{}×{} is past the limit of {} texels a side; --max-side raises it", layout.width, layout.height, most);
    if (const uint64_t bytes = layout.row_bytes() * layout.height; bytes > memory_limit())
        fail("its texels take {} MB, and there are {} MB of memory", bytes >> 20, memory_limit() >> 20);
}

Planes load(const Image& image, Rect rect, Edges edges) { return load(image, image.whole(), rect, edges); }

Planes load(const Image& image, Rect within, Rect rect, Edges edges) {
    std::vector<ptrdiff_t> columns(rect.width);
    for (int x = 0; x < rect.width; ++x) {
        columns[x] = static_cast<ptrdiff_t>(within.x + address(rect.x + x, within.width, edges.x)) * image.channels;
    }
    Planes planes(image.channels, Plane(rect.width, rect.height));
    with_type(image.depth, [&]<class T>(T) {
        for (int y = 0; y < rect.height; ++y) {
            const T* source =
                reinterpret_cast<const T*>(image.row(within.y + address(rect.y + y, within.height, edges.y)));
            for (int c = 0; c < image.channels; ++c) {
                float* target = planes[c].row(y);
                for (int x = 0; x < rect.width; ++x) target[x] = decode(source[columns[x] + c]);
            }
        }
    });
    return planes;
}

void store(const Planes& planes, Image& image, int x, int y) {
    const ptrdiff_t channels = image.channels;
    const int width = planes[0].width();
    with_type(image.depth, [&]<class T>(T) {
        // Two steps, because the rounding vectorises and the interleaving does not.
        std::vector<T> encoded(channels * width);
        for (int row = 0; row < planes[0].height(); ++row) {
            for (int c = 0; c < channels; ++c) {
                std::transform(planes[c].row(row), planes[c].row(row) + width, &encoded[c * width],
                               [](float value) { return encode<T>(value); });
            }
            T* target = reinterpret_cast<T*>(image.row(y + row)) + x * channels;
            const auto with = channels == 3 ? interleave<T, 3> : channels == 4 ? interleave<T, 4> : interleave<T, 0>;
            with(encoded.data(), channels, width, target);
        }
    });
}

Image cropped(const Image& image, Rect rect) {
    Image result(image.resized(rect.width, rect.height));
    for (int y = 0; y < rect.height; ++y) {
        std::memcpy(result.row(y), image.row(rect.y + y) + rect.x * image.texel_bytes(), result.row_bytes());
    }
    return result;
}

Image converted(const Image& image, Depth depth) {
    if (depth == image.depth) return image;
    Layout layout = image;
    layout.depth = depth;
    Image result(layout);
    for (int y = 0; y < image.height; ++y) store(load(image, {0, y, image.width, 1}), result, 0, y);
    return result;
}

Image with_channels(const Image& image, std::span<const int> order) {
    Image result(Layout{image.width, image.height, static_cast<int>(order.size()), image.depth});
    with_type(image.depth, [&]<class T>(T) {
        const T* source = reinterpret_cast<const T*>(image.bytes.data());
        T* target = reinterpret_cast<T*>(result.bytes.data());
        for (size_t texel = 0; texel < static_cast<size_t>(image.width) * image.height; ++texel) {
            for (const int channel : order) *target++ = source[texel * image.channels + channel];
        }
    });
    return result;
}

Image rgb_of(const Image& image) {
    return with_channels(image, image.colors == 3 ? std::array{0, 1, 2} : std::array{0, 0, 0});
}

Image upright(const Image& image, int orientation) {
    const auto [from_right, from_bottom, transposed] = Turn(orientation);
    Image result(transposed ? image.resized(image.height, image.width) : Layout(image));
    const size_t texel = image.texel_bytes();
    for (int y = 0; y < result.height; ++y) {
        for (int x = 0; x < result.width; ++x) {
            const int u = transposed ? y : x, v = transposed ? x : y;
            const uint8_t* row = image.row(from_bottom ? image.height - 1 - v : v);
            std::memcpy(result.row(y) + x * texel, row + (from_right ? image.width - 1 - u : u) * texel, texel);
        }
    }
    return result;
}

}  // namespace texup
