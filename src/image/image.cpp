#include "image/image.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "network/wide.hpp"

namespace texup {
namespace {

enum class Half : uint16_t {};

template <class Visit>
void with_type(Depth depth, Visit visit) {
    switch (depth) {
        case Depth::u8: return visit(uint8_t{});
        case Depth::u16: return visit(uint16_t{});
        case Depth::f16: return visit(Half{});
        case Depth::f32: return visit(float{});
    }
}

template <class T>
float decode(T value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<float>(value) / std::numeric_limits<T>::max();
    } else if constexpr (std::is_same_v<T, Half>) {
        const uint32_t bits = static_cast<uint16_t>(value), size = (bits & 0x7fff) << 13;
        const float finite = std::bit_cast<float>(size) * 0x1p112F;
        return std::bit_cast<float>((size >= 0x7c00 << 13 ? size | 255 << 23 : std::bit_cast<uint32_t>(finite)) |
                                    (bits & 0x8000) << 16);
    } else {
        return value;
    }
}

template <class T>
T encode(float value) {
    if constexpr (std::is_integral_v<T>) {
        constexpr float top = std::numeric_limits<T>::max();
        const float scaled = value * top + 0.5F, positive = scaled > 0 ? scaled : 0;  // NaN becomes 0
        return static_cast<T>(static_cast<int>(positive < top ? positive : top));
    } else if constexpr (std::is_same_v<T, Half>) {
        // Without branches, so that it vectorises. Adding a half leaves a small value's bits, rounded, at the bottom.
        constexpr uint32_t least_normal = 113 << 23, largest = 0x477fe000, infinite = 255 << 23, rebias = 112 << 23;
        const uint32_t bits = std::bit_cast<uint32_t>(value), size = bits & 0x7fffffff, held = std::min(size, largest);
        const uint32_t small =
            std::bit_cast<uint32_t>(std::bit_cast<float>(held) + 0.5F) - std::bit_cast<uint32_t>(0.5F);
        const uint32_t finite = held < least_normal ? small : (held - rebias + 0xfff + (held >> 13 & 1)) >> 13;
        return T{static_cast<uint16_t>((bits >> 16 & 0x8000) | (size < infinite    ? finite
                                                                : size == infinite ? 0x7c00
                                                                                   : 0x7e00))};
    } else {
        return value;
    }
}

// Calls visit(type, count), where the count of channels is a constant if it is a usual one, so that loops vectorise.
template <class Visit>
void with_texels(const Layout& layout, Visit visit) {
    with_type(layout.depth, [&]<class T>(T type) {
        const auto with = [&](auto count) { with_wide_code([&] { visit(type, count); }); };
        if (layout.channels == 3) return with(std::integral_constant<ptrdiff_t, 3>{});
        if (layout.channels == 4) return with(std::integral_constant<ptrdiff_t, 4>{});
        with(ptrdiff_t{layout.channels});
    });
}

template <class T, class Count>
void split_texels(const T* __restrict texels, Count channels, ptrdiff_t count, T* __restrict rows, ptrdiff_t width) {
    for (ptrdiff_t x = 0; x < count; ++x) {
        for (ptrdiff_t c = 0; c < channels; ++c) rows[c * width + x] = texels[x * channels + c];
    }
}

template <class T, class Count>
void join_texels(const T* __restrict rows, Count channels, ptrdiff_t width, T* __restrict texels) {
    for (ptrdiff_t x = 0; x < width; ++x) {
        for (ptrdiff_t c = 0; c < channels; ++c) texels[x * channels + c] = rows[c * width + x];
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
    Planes planes;
    for (int c = 0; c < image.channels; ++c) planes.emplace_back(rect.width, rect.height, Plane::Unset{});
    const ptrdiff_t width = rect.width, first = std::clamp(-rect.x, 0, rect.width),
                    end = std::clamp<ptrdiff_t>(within.width - rect.x, first, width);
    std::vector<uint8_t> split(image.texel_bytes() * width);
    with_texels(image, [&]<class T>(T, auto channels) {
        T* rows = reinterpret_cast<T*>(split.data());
        for (int y = 0; y < rect.height; ++y) {
            const T* source =
                reinterpret_cast<const T*>(image.row(within.y + address(rect.y + y, within.height, edges.y))) +
                within.x * channels;
            if (first < end)
                split_texels(source + (rect.x + first) * channels, channels, end - first, rows + first, width);
            for (ptrdiff_t x = first > 0 ? 0 : end; x < width; x = x + 1 == first ? end : x + 1)
                split_texels(source + address(rect.x + static_cast<int>(x), within.width, edges.x) * channels, channels,
                             1, rows + x, width);
            for (ptrdiff_t c = 0; c < channels; ++c)
                std::transform(rows + c * width, rows + (c + 1) * width, planes[c].row(y),
                               [](T value) { return decode(value); });
        }
    });
    return planes;
}

void store(const Planes& planes, Image& image, int x, int y) {
    const ptrdiff_t width = planes[0].width();
    std::vector<uint8_t> split(image.texel_bytes() * width);
    with_texels(image, [&]<class T>(T, auto channels) {
        T* rows = reinterpret_cast<T*>(split.data());
        for (int row = 0; row < planes[0].height(); ++row) {
            for (ptrdiff_t c = 0; c < channels; ++c)
                std::transform(planes[c].row(row), planes[c].row(row) + width, rows + c * width,
                               [](float value) { return encode<T>(value); });
            join_texels(rows, channels, width, reinterpret_cast<T*>(image.row(y + row)) + x * channels);
        }
    });
}

void split_row(const Image& image, int y, uint8_t* channels) {
    with_texels(image, [&]<class T>(T, auto count) {
        split_texels(reinterpret_cast<const T*>(image.row(y)), count, image.width, reinterpret_cast<T*>(channels),
                     image.width);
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
    parallel_rows(image.width, image.height, [&](int y) { store(load(image, {0, y, image.width, 1}), result, 0, y); });
    return result;
}

Image with_channels(const Image& image, std::span<const int> order) {
    Image result(Layout{image.width, image.height, static_cast<int>(order.size()), image.depth});
    with_type(image.depth, [&]<class T>(T) {
        parallel_rows(image.width, image.height, [&](int y) {
            const ptrdiff_t width = image.width, from = image.channels, to = result.channels;
            for (ptrdiff_t c = 0; c < to; ++c) {
                const T* source = reinterpret_cast<const T*>(image.row(y)) + order[c];
                T* target = reinterpret_cast<T*>(result.row(y)) + c;
                for (ptrdiff_t x = 0; x < width; ++x) target[x * to] = source[x * from];
            }
        });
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
