#include "train/dataset.hpp"

#include <xxhash.h>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "io/read.hpp"
#include "network/model.hpp"
#include "train/reduction.hpp"

namespace texup {
namespace {

constexpr int min_side = 32, tile_side = 256, validation_tile_side = 512;
constexpr size_t max_tiles = 2048;  // 400 MB, and a quarter more for each reduction
constexpr size_t held_out_share = 8, max_held_out = 32;

std::vector<Image> cut(const Image& image, int side) {
    std::vector<Image> tiles;
    for (const Rect& rect : tiles_of({0, 0, image.width / 2 * 2, image.height / 2 * 2}, side)) {
        if (std::min(rect.width, rect.height) >= min_side) tiles.push_back(cropped(image, rect));
    }
    return tiles;
}

// A flat tile, such as an atlas's background, teaches nothing and has an infinite PSNR.
bool is_flat(const Image& tile) { return std::equal(tile.bytes.begin() + 3, tile.bytes.end(), tile.bytes.begin()); }

// An even sample of at most max_tiles, in random order.
std::vector<Image> read_tiles(const std::vector<Path>& files, int side, Random& random,
                              const std::function<void(const std::string&)>& note) {
    std::vector<Image> tiles;
    int seen = 0;
    for (const Path& file : files) {
        const Image image = about(file.string(), [&] { return read_image(file); });
        const int before = seen;
        for (Image& tile : cut(converted(rgb_of(image), Depth::u8), side)) {
            if (is_flat(tile)) continue;
            const size_t place = random.below(++seen);
            tiles.push_back(std::move(tile));
            if (place < tiles.size()) std::swap(tiles[place], tiles.back());
            if (tiles.size() > max_tiles) tiles.pop_back();
        }
        if (seen == before)
            note(fmt::format("{}: passed over: flat, or under {} texels a side", file.string(), min_side));
    }
    return tiles;
}

// A few textures are cut finer, so that some tiles can be held out.
void cut_until_enough(std::vector<Image>& tiles) {
    for (int side = tile_side / 2; side >= min_side && tiles.size() < held_out_share; side /= 2) {
        std::vector<Image> finer;
        for (const Image& tile : tiles) std::ranges::move(cut(tile, side), std::back_inserter(finer));
        tiles = std::move(finer);
    }
}

std::vector<Example> examples_of(std::span<Image> tiles, const Recipe& recipe) {
    std::vector<Example> examples(tiles.size());
    parallel_for(static_cast<int>(tiles.size()), [&](int i) {
        Example& example = examples[i];
        example.full = std::move(tiles[i]);
        for (const Reduction reduction : recipe.reductions) {
            if (!example.small.contains(reduction)) example.small[reduction] = reduced(example.full, reduction, i);
        }
    });
    return examples;
}

// One of a square's eight symmetries.
Plane turned(const Plane& plane, int symmetry) {
    const int last = plane.width() - 1;
    Plane result(plane.width(), plane.width());
    const ptrdiff_t right = (symmetry & 1) ? -1 : 1, down = (symmetry & 2) ? -plane.width() : plane.width();
    const ptrdiff_t x_step = (symmetry & 4) ? down : right, y_step = (symmetry & 4) ? right : down;
    const float* corner = plane.row(down < 0 ? last : 0) + (right < 0 ? last : 0);
    for (int y = 0; y <= last; ++y) {
        for (int x = 0; x <= last; ++x) result.at(x, y) = corner[x * x_step + y * y_step];
    }
    return result;
}

}  // namespace

Dataset load_dataset(const std::vector<Path>& files, const std::vector<Path>& validation, const Recipe& recipe,
                     const std::function<void(const std::string&)>& note) {
    Random random(recipe.seed);
    std::vector<Image> tiles = read_tiles(files, tile_side, random, note);
    std::vector<Image> held_out = read_tiles(validation, validation_tile_side, random, note);
    if (validation.empty()) {
        cut_until_enough(tiles);
        const size_t count = std::min((tiles.size() + held_out_share - 1) / held_out_share, max_held_out);
        std::move(tiles.end() - static_cast<ptrdiff_t>(count), tiles.end(), std::back_inserter(held_out));
        tiles.resize(tiles.size() - count);
    }
    if (tiles.empty() || held_out.empty())
        fail("too little to train on: it takes a texture of 64×64 or more that is not flat");
    Dataset dataset{examples_of(tiles, recipe), examples_of(held_out, recipe)};
    for (const Example& example : dataset.fitted) {
        dataset.fingerprint = XXH3_64bits_withSeed(example.full.row(0), example.full.bytes.size(), dataset.fingerprint);
    }
    return dataset;
}

Crop draw_crop(const std::vector<Example>& examples, const Recipe& recipe, Random& random) {
    const Example& example = examples[random.below(static_cast<int>(examples.size()))];
    const Reduction reduction = recipe.reductions[random.below(static_cast<int>(recipe.reductions.size()))];
    const Image& small = example.small.at(reduction);
    const auto start = [&](int size) { return random.below(std::max(size - recipe.crop, 0) + 1); };
    const Rect rect{start(small.width), start(small.height), recipe.crop, recipe.crop};
    Crop crop{load(small, rect.grown(halo(recipe.shape))), load(example.full, rect.scaled(2)), reduction};
    const int symmetry = random.below(8);
    for (Planes* planes : {&crop.input, &crop.target}) {
        for (Plane& plane : *planes) plane = turned(plane, symmetry);
    }
    return crop;
}

}  // namespace texup
