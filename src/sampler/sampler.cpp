#include <Eigen/Core>
#include <atomic>
#include <utility>

#include "image/srgb.hpp"
#include "library/memory.hpp"
#include "texture/mips.hpp"
#include "texture/upscaler.hpp"

namespace texup {
namespace {

using Rgba = Eigen::Array4f;
constexpr int tile_side = 32;  // in enlarged texels

struct Slot {
    struct Key {
        uint64_t sampler = 0;
        int x = 0, y = 0;

        bool operator==(const Key&) const = default;
    };
    Key held, missed;
    uint64_t missed_at = 0;  // in the thread's misses
    Image tile;
};

// Direct-mapped, so that a lookup is one comparison. The factors keep a few rows of tiles apart, and samplers.
Slot& slot_for(const Slot::Key& key) {
    thread_local std::vector<Slot> slots(256);
    return slots[(key.x + 83 * key.y + 40 * key.sampler) % 256];
}

// From a stored 8-bit value.
const std::array<float, 256>& byte_table(bool srgb) {
    static const auto tables = [] {
        std::array<std::array<float, 256>, 2> made{};
        for (size_t i = 0; i < 256; ++i) made[1][i] = srgb_to_linear(made[0][i] = static_cast<float>(i) / 255);
        return made;
    }();
    return srgb ? tables[1] : tables[0];
}

// The two texels round a coordinate, and the second one's weight.
struct Between {
    int first, second;
    float weight;

    Between(float coordinate, int size, Edge edge) {
        // Far outside, or at NaN, any texel will do.
        const double position =
            std::abs(coordinate) < 1e9F / static_cast<float>(size) ? static_cast<double>(coordinate) * size - 0.5 : 0;
        const int whole = static_cast<int>(position) - (position < static_cast<int>(position));
        first = address(whole, size, edge);
        second = address(whole + 1, size, edge);
        weight = static_cast<float>(position - whole);
    }
};

Rgba mixed(const Rgba& a, const Rgba& b, float weight) { return a + (b - a) * weight; }

template <class Fetch>
Rgba bilinear(const Between& x, const Between& y, Fetch fetch) {
    const Rgba top = mixed(fetch(x.first, y.first), fetch(x.second, y.first), x.weight);
    return mixed(top, mixed(fetch(x.first, y.second), fetch(x.second, y.second), x.weight), y.weight);
}

Color color_of(const Rgba& value) { return {value[0], value[1], value[2], value[3]}; }

uint64_t new_identity() {
    static std::atomic<uint64_t> count = 0;
    return ++count;
}

}  // namespace

struct Sampler::State {
    const Image source;
    const Treatment treatment;
    const Pipeline pipeline;
    const std::vector<Image> mips;
    const bool srgb, cache;
    const std::array<float, 256>&color_table = byte_table(srgb), &alpha_table = byte_table(false);
    const Edges edges = treatment.edges;
    const int scale = treatment.size.width / source.width;
    const uint64_t identity = new_identity();  // an address could be used again while old tiles are cached

    State(const TextureView& view, const Options& options)
        : source(image_of(view)),
          treatment(treatment_for(source, options, true)),
          pipeline(upscaler(source, treatment)),
          mips(make_mips(source, static_cast<int>(std::log2(std::max(source.width, source.height))), treatment,
                         options.srgb)),
          srgb(options.srgb),
          cache(options.cache) {}

    template <class Value>
    Rgba gathered(Value value) const {
        const int step = source.colors / 3;
        return {value(0, true), value(step, true), value(2 * step, true),
                source.has_alpha ? value(source.alpha(), false) : 1.0F};
    }

    Rgba fetch(const Image& image, int x, int y) const {
        if (image.depth == Depth::u8) {
            const uint8_t* texel = &image.bytes[(static_cast<size_t>(y) * image.width + x) * image.channels];
            return gathered([&](int c, bool is_color) { return (is_color ? color_table : alpha_table)[texel[c]]; });
        }
        const uint8_t* texel = image.row(y) + x * image.texel_bytes();
        return gathered([&](int c, bool is_color) {
            const float value =
                image.depth == Depth::u16   ? static_cast<float>(reinterpret_cast<const uint16_t*>(texel)[c]) / 65535
                : image.depth == Depth::f16 ? static_cast<float>(reinterpret_cast<const Eigen::half*>(texel)[c])
                                            : reinterpret_cast<const float*>(texel)[c];
            return is_color && srgb ? srgb_to_linear(value) : value;
        });
    }

    // Rounded to the source's depth, as the offline result is.
    Image enlarged(Rect rect) const {
        Image image(source.resized(rect.width * scale, rect.height * scale));
        store(pipeline.tile(rect.scaled(scale)), image, 0, 0);
        return image;
    }

    // A tile is made on a second miss soon after the first, so that scattered samples pay for one patch each.
    const Image* cached_tile(int x, int y) const {
        if (!cache) return nullptr;
        const Slot::Key key{identity, x / tile_side, y / tile_side};
        Slot& slot = slot_for(key);
        if (slot.held == key) return &slot.tile;
        thread_local uint64_t misses = 0;
        ++misses;
        const bool is_recent = misses - std::exchange(slot.missed_at, misses) <= 8;
        if (std::exchange(slot.missed, key) != key || !is_recent) return nullptr;
        const int side = tile_side / scale;
        slot.tile = enlarged({key.x * side, key.y * side, side, side});
        slot.held = key;
        return &slot.tile;
    }

    Rgba texel(int x, int y) const {
        if (const Image* tile = cached_tile(x, y)) return fetch(*tile, x % tile_side, y % tile_side);
        return fetch(enlarged({x / scale, y / scale, 1, 1}), x % scale, y % scale);
    }

    Rgba sample_enlarged(float u, float v) const {
        const Between x(u, treatment.size.width, edges.x), y(v, treatment.size.height, edges.y);
        const auto in_one_tile = [](const Between& along) {
            return along.first / tile_side == along.second / tile_side;
        };
        if (!in_one_tile(x) || !in_one_tile(y))
            return bilinear(x, y, [&](int column, int row) { return texel(column, row); });
        if (const Image* tile = cached_tile(x.first, y.first)) {
            return bilinear(
                x, y, [&](unsigned column, unsigned row) { return fetch(*tile, column % tile_side, row % tile_side); });
        }
        const auto [left, right] = std::minmax({x.first / scale, x.second / scale});
        const auto [top, bottom] = std::minmax({y.first / scale, y.second / scale});
        const Rect rect{left, top, right - left + 1, bottom - top + 1};
        const Image patches = enlarged(rect);
        return bilinear(
            x, y, [&](int column, int row) { return fetch(patches, column - rect.x * scale, row - rect.y * scale); });
    }

    // Level 0 is the source.
    Rgba sample_level(size_t level, float u, float v) const {
        const Image& image = level == 0 ? source : mips[level - 1];
        return bilinear({u, image.width, edges.x}, {v, image.height, edges.y},
                        [&](int x, int y) { return fetch(image, x, y); });
    }
};

Sampler::Sampler(const TextureView& source, const Options& options)
    : state_(std::make_shared<State>(source, options)) {}

int Sampler::width() const { return state_->treatment.size.width; }

int Sampler::height() const { return state_->treatment.size.height; }

size_t Sampler::bytes() const {
    size_t sum = state_->source.bytes.size();
    for (const Image& mip : state_->mips) sum += mip.bytes.size();
    return sum;
}

Color Sampler::texel(int x, int y) const {
    return color_of(state_->texel(address(x, width(), state_->edges.x), address(y, height(), state_->edges.y)));
}

Color Sampler::sample(float u, float v, float footprint, Detail detail) const {
    const State& state = *state_;
    const float stored_texels = footprint * static_cast<float>(std::max(state.source.width, state.source.height));
    if (stored_texels >= 1) {
        const float level = std::min(std::log2(stored_texels), static_cast<float>(state.mips.size()));
        const auto finer = static_cast<size_t>(level);
        const Rgba coarser = state.sample_level(std::min(finer + 1, state.mips.size()), u, v);
        return color_of(mixed(state.sample_level(finer, u, v), coarser, level - static_cast<float>(finer)));
    }
    if (detail == Detail::stored || state.scale == 1) return color_of(state.sample_level(0, u, v));
    const auto scale = static_cast<float>(state.scale);
    const Rgba sharp = state.sample_enlarged(u, v);
    if (!(stored_texels * scale > 1)) return color_of(sharp);
    return color_of(mixed(sharp, state.sample_level(0, u, v), std::log2(stored_texels * scale) / std::log2(scale)));
}

}  // namespace texup
