#include "texture/pixel_art.hpp"

#include <bit>
#include <cmath>
#include <unordered_map>

namespace texup {
namespace {

using Rgba8 = std::array<uint8_t, 4>;
constexpr size_t most_colors = 256;
constexpr int tiny_side = 16, small_side = 32, sprite_side = 64;  // the usual sizes of sprites
constexpr int faint_step = 3;                                     // that no artist would draw on purpose
constexpr int faint_alpha = 64;

// The most of each sign of a smooth picture that pixel art may have, as shares of all changes between neighbours. In
// few texels, shading looks like antialiasing, so more is allowed.
constexpr double most_blends = 0.06, most_tiny_blends = 0.2, most_slopes = 0.1, most_small_slopes = 0.5;

// The least share of neighbours that are equal: in a sprite with near twins among its colours, in one with many
// colours, and in a large picture with few or many.
constexpr double flat_with_twins = 0.25, flat_with_many = 0.3, flat_areas_of_few = 0.7, flat_areas_of_many = 0.9;

// Counts of colours: too few for a photograph, few for a large picture, and the most in a sprite and in a tiny one.
constexpr size_t surely_drawn = 12, few_colors = 32, sprite_colors = 64, tiny_sprite_colors = 100;

// All that is invisible counts as one colour.
std::vector<Rgba8> row_colors(const Image& image, int y) {
    const Image row = converted(cropped(image, {0, y, image.width, 1}), Depth::u8);
    std::vector<Rgba8> colors(image.width);
    for (size_t x = 0; x < colors.size(); ++x) {
        const uint8_t* texel = &row.bytes[x * image.channels];
        const uint8_t alpha = image.has_alpha ? texel[image.alpha()] : 255;
        if (alpha > 0) colors[x] = {texel[0], texel[image.colors / 2], texel[image.colors - 1], alpha};
    }
    return colors;
}

int distance(const Rgba8& a, const Rgba8& b) {
    int largest = 0;
    for (int c = 0; c < 4; ++c) largest = std::max(largest, std::abs(a[c] - b[c]));
    return largest;
}

// Whether `middle` is what antialiasing would put between the other two.
bool is_blend(const Rgba8& from, const Rgba8& middle, const Rgba8& to) {
    if (from[3] == 0 || to[3] == 0) return middle[3] > 0 && middle[3] < std::max(from[3], to[3]);
    const int whole = distance(from, to), part = distance(from, middle);
    if (part == 0 || part >= whole) return false;
    for (int c = 0; c < 4; ++c) {
        if (std::abs(from[c] + (to[c] - from[c]) * part / whole - middle[c]) > 2) return false;
    }
    return true;
}

struct Census {
    std::unordered_map<uint32_t, size_t> uses;
    size_t pairs = 0, changes = 0, faint_changes = 0;  // between neighbours, of which one shows
    size_t shown = 0, faint = 0;
    size_t slopes = 0;  // texels that lie between their two neighbours in a row, flat or not
    size_t blends = 0;  // of one or two texels, between two flat runs

    void count_pair(const Rgba8& a, const Rgba8& b) {
        pairs += a[3] > 0 || b[3] > 0;
        changes += a != b;
        faint_changes += a != b && distance(a, b) <= faint_step;
    }

    void count_row(const std::vector<Rgba8>& row, const std::vector<Rgba8>& above) {
        for (size_t x = 0; x < row.size(); ++x) {
            if (x == 0 || row[x] != row[x - 1]) ++uses[std::bit_cast<uint32_t>(row[x])];
            shown += row[x][3] > 0;
            faint += row[x][3] > 0 && row[x][3] < faint_alpha;
            if (x > 0) count_pair(row[x], row[x - 1]);
            if (!above.empty()) count_pair(row[x], above[x]);
            if (x >= 2 && row[x - 2] != row[x - 1] && row[x - 1] != row[x])
                slopes += is_blend(row[x - 2], row[x - 1], row[x]);
            if (x < 2 || row[x] == row[x - 1] || row[x - 1] != row[x - 2]) continue;
            for (size_t end = x + 1; end <= x + 2 && end + 1 < row.size(); ++end) {
                if (row[end] != row[end + 1] || row[end] == row[x]) continue;
                blends += is_blend(row[x - 1], row[x], row[end]);
                break;
            }
        }
    }

    // The share of colours with another one step away. A photograph's fill their range; an artist picks them apart.
    double crowding() const {
        const auto crowded = std::ranges::count_if(uses, [&](const auto& one) {
            return std::ranges::any_of(uses, [&](const auto& other) {
                return distance(std::bit_cast<Rgba8>(one.first), std::bit_cast<Rgba8>(other.first)) == 1;
            });
        });
        return static_cast<double>(crowded) / static_cast<double>(uses.size());
    }
};

}  // namespace

FlatColors find_flat_colors(const Image& image) {
    if (is_float(image.depth)) return FlatColors::no;
    Census census;
    std::vector<Rgba8> above;
    for (int y = 0; y < image.height; ++y) {
        std::vector<Rgba8> row = row_colors(image, y);
        census.count_row(row, above);
        if (census.uses.size() > most_colors) return FlatColors::no;
        above = std::move(row);
    }
    const size_t colors = census.uses.size(), texels = static_cast<size_t>(image.width) * image.height;
    const auto of_changes = [&](size_t count) {
        return static_cast<double>(count) / static_cast<double>(census.changes);
    };
    if (census.changes == 0 || of_changes(census.faint_changes) > 0.5) return FlatColors::no;
    // A sprite is solid where it shows. One that is mostly faint is a decal.
    if (census.faint * 2 > census.shown) return FlatColors::no;
    // By the shorter side, because a strip of animation frames is a sprite too.
    const int side = std::min(image.width, image.height);
    if (of_changes(census.blends) > (side <= tiny_side ? most_tiny_blends : most_blends)) return FlatColors::no;
    // A gradient is all slopes, and the rim of a large antialiased shape has many.
    if (of_changes(census.slopes) > (side <= small_side ? most_small_slopes : most_slopes)) return FlatColors::no;
    const double flat = 1 - static_cast<double>(census.changes) / static_cast<double>(census.pairs);
    // Some sprites have near twins among their colours, and show by their flat runs that they were drawn.
    if (census.crowding() > 0.5 && (side > small_side || flat < flat_with_twins)) return FlatColors::no;
    const size_t most = std::clamp<size_t>(texels * 2 / 5, 2, side <= tiny_side ? tiny_sprite_colors : sprite_colors);
    // From 32 texels on, a photograph that was put on a palette is told by its lack of flat runs.
    const bool drawn = side < small_side || colors <= surely_drawn || flat >= flat_with_many;
    if (colors <= most && drawn && (side <= small_side || std::max(image.width, image.height) <= sprite_side))
        return FlatColors::sprite;
    return flat >= (colors <= few_colors ? flat_areas_of_few : flat_areas_of_many) ? FlatColors::areas : FlatColors::no;
}

}  // namespace texup
