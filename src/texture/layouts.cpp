#include "texture/layouts.hpp"
#include <algorithm>
#include <map>

namespace texup {
namespace {

// A test holds if this share of its cases agree. Grading, noise and compression spoil the rest.
constexpr double most_agree = 0.7;

// Fewer cases than this could agree by chance.
constexpr int least_cases = 8;

std::array<Rect, 4> border_of(const Image& image) {
    return {{{0, 0, image.width, 1},
             {0, image.height - 1, image.width, 1},
             {0, 0, 1, image.height},
             {image.width - 1, 0, 1, image.height}}};
}

// Calls visit(texel, other) for texels `distance` to the right and below, along rows spread over the image.
template <class Visit>
void for_sampled_pairs(const Image& image, int distance, Visit visit) {
    constexpr int64_t most_texels = 1 << 16;
    const int step = static_cast<int>(int64_t{image.width} * image.height / most_texels) | 1;
    const size_t bytes = image.texel_bytes();
    for (int y = std::min(step, image.height) / 2; y < image.height; y += step) {
        for (int x = 0; x < image.width; ++x) {
            const uint8_t* texel = image.row(y) + x * bytes;
            if (x + distance < image.width) visit(texel, texel + distance * bytes);
            if (y + distance < image.height) visit(texel, image.row(y + distance) + x * bytes);
        }
    }
}

}  // namespace

bool is_color_table(const Image& image) {
    const int side = static_cast<int>(std::lround(std::cbrt(1.0 * image.width * image.height)));
    if (image.colors != 3 || side < 8 || side > 64 || side * side * side != image.width * image.height ||
        image.width % side != 0 || image.height % side != 0)
        return false;
    const Planes planes = load(image, image.whole());
    const int across = image.width / side;
    const auto light = [&](const std::array<int, 3>& at) {
        const int x = at[2] % across * side + at[0], y = at[2] / across * side + at[1];
        return planes[0].at(x, y) + planes[1].at(x, y) + planes[2].at(x, y);
    };
    constexpr double least_climb = 0.1;  // of a line through the cube, in its three channels together
    // Along each axis of the cube the light climbs, or falls, far and almost without turning back.
    for (size_t axis = 0; axis < 3; ++axis) {
        double net = 0, travelled = 0;
        for (int i = 0; i < side * side * side; ++i) {
            std::array at{i % side, i / side % side, i / side / side}, next = at;
            if (++next[axis] == side) continue;
            net += light(next) - light(at);
            travelled += std::abs(light(next) - light(at));
        }
        if (!(std::abs(net) > most_agree * travelled && std::abs(net) > least_climb * side * side)) return false;
    }
    return true;
}

bool has_nine_patch_border(const Image& image) {
    if (!image.has_alpha || std::min(image.width, image.height) < 3) return false;
    return std::ranges::all_of(border_of(image), [&](const Rect& side) {
        const Planes line = load(image, side);
        return std::ranges::all_of(line[image.alpha()].values(), [](float alpha) { return alpha == 0 || alpha == 1; });
    });
}

bool is_split_over_bytes(const Image& image) {
    if (image.depth != Depth::u8 || image.colors != 3) return false;
    constexpr int wrapping_step = 160;  // more than any slope gives
    for (const auto& [high, low] : {std::pair{0, 1}, {1, 2}, {2, 1}, {1, 0}}) {
        int wraps = 0, carries = 0;
        for_sampled_pairs(image, 1, [&, high = high, low = low](const uint8_t* a, const uint8_t* b) {
            if (std::abs(b[low] - a[low]) <= wrapping_step) return;
            ++wraps;
            carries += b[high] - a[high] == (b[low] < a[low] ? 1 : -1);
        });
        if (wraps >= least_cases && carries >= most_agree * wraps) return true;
    }
    return false;
}

bool is_swatches(const Image& image) {
    const int texels = image.width * image.height;
    if (image.width > 256 || image.height > 256 || texels > 32 * 32 || texels < 2 || is_float(image.depth))
        return false;
    const Planes planes = load(image, image.whole());
    const auto distance = [&](int a, int b) {
        double sum = 0;
        for (int c = 0; c < image.colors; ++c) sum += std::abs(planes[c][a] - planes[c][b]);
        return sum / image.colors;
    };
    double near = 0, far = 0, count = 0;
    for (int i = 0; i < texels; ++i) {
        for (const int step : {1, image.width}) {
            if (i + step >= texels || (step == 1 && image.width > 1 && (i + 1) % image.width == 0)) continue;
            near += distance(i, i + step);
            far += distance(i, static_cast<int>((i + 1) * 2654435761U % texels));
            ++count;
        }
    }
    // At 32×32, a photograph of gravel is as unrelated, but its colours lie closer together.
    const double least_step = (texels <= 16 * 16 ? 6.0 : 40.0) / 255;
    return near > most_agree * far && near > least_step * count;
}

bool is_mostly_flat(const Image& image) {
    int balance = 0;
    for_sampled_pairs(image, 1, [&](const uint8_t* a, const uint8_t* b) {
        balance += std::equal(a, a + image.texel_bytes(), b) ? 1 : -1;
    });
    return balance > 0;
}

bool is_shaded_in_color(const Image& image) {
    if (image.depth != Depth::u8 || image.colors != 3) return false;
    std::array<double, 3> squares{}, products{};
    double tint = 0, count = 0;
    // JPEG keeps colour coarsely, so near neighbours agree in any map.
    for_sampled_pairs(image, std::clamp(std::min(image.width, image.height) / 4, 1, 16),
                      [&](const uint8_t* a, const uint8_t* b) {
                          for (size_t c = 0; c < 3; ++c) {
                              squares[c] += (a[c] - b[c]) * (a[c] - b[c]);
                              products[c] += (a[c] - b[c]) * (a[(c + 1) % 3] - b[(c + 1) % 3]);
                          }
                          tint += std::abs(a[0] - a[1]) + std::abs(a[1] - a[2]);
                          ++count;
                      });
    const auto [least, most] = std::ranges::minmax(squares);
    for (size_t c = 0; c < 3; ++c) {
        if (!(products[c] > most_agree * std::sqrt(squares[c] * squares[(c + 1) % 3]))) return false;
    }
    // A grey map is no picture in colour, nor is one with a channel that all but stands still.
    constexpr double least_tint = 4, most_imbalance = 25;
    return tint > least_tint * count && least * most_imbalance > most;
}

std::optional<Key> find_key(const Image& image) {
    if (image.depth != Depth::u8 || image.colors != 3) return std::nullopt;
    const auto color_at = [](const uint8_t* texel) { return Key{texel[0], texel[1], texel[2]}; };
    // Keys are picked to be unlike any art: each channel is near an end, and they differ.
    constexpr int low_end = 32, high_end = 223;
    const auto is_vivid = [](const Key& color) {
        const auto [least, most] = std::ranges::minmax(color);
        return least < low_end && most > high_end &&
               std::ranges::all_of(color, [](int value) { return value < low_end || value > high_end; });
    };
    std::map<Key, int> flat;
    for_sampled_pairs(image, 1, [&](const uint8_t* a, const uint8_t* b) {
        if (color_at(a) == color_at(b) && is_vivid(color_at(a))) ++flat[color_at(a)];
    });
    if (flat.empty()) return std::nullopt;
    const Key key = std::ranges::max_element(flat, {}, [](const auto& entry) { return entry.second; })->first;
    // A picture that clips to the colour, or is antialiased against it, comes close to it along the rim.
    constexpr int close_step = 64, rim_for_each_close = 50;
    int rim = 0, close = 0;
    for_sampled_pairs(image, 1, [&](const uint8_t* a, const uint8_t* b) {
        if ((color_at(a) == key) == (color_at(b) == key)) return;
        ++rim;
        close += std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) < close_step;
    });
    return flat[key] >= 2 * least_cases && rim >= least_cases && close * rim_for_each_close <= rim ? std::optional(key)
                                                                                                   : std::nullopt;
}

}  // namespace texup
