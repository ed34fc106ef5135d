#include "train/dataset.hpp"

#include <xxhash.h>

#include "base/error.hpp"
#include "io/read.hpp"
#include "network/hints.hpp"
#include "texture/treatment.hpp"
#include "train/reduction.hpp"

namespace texup {
namespace {

constexpr int min_side = 32, tile_side = 256, validation_tile_side = 512;
constexpr size_t max_tiles = 8192;  // 1.6 GB
constexpr size_t held_out_share = 8, max_held_out = 32;

std::vector<Example> cut(const Example& whole, int side) {
    constexpr int largest_scale = 4;
    const Image& image = whole.full;
    const Rect area = Rect{0, 0, image.width / largest_scale, image.height / largest_scale}.scaled(largest_scale);
    std::vector<Example> tiles;
    for (const Rect& rect : tiles_of(area, side)) {
        if (std::min(rect.width, rect.height) >= min_side) tiles.push_back({cropped(image, rect), whole.is_color});
    }
    return tiles;
}

// A flat tile, such as an atlas's background, teaches nothing and has an infinite PSNR.
bool is_flat(const Image& tile) { return std::equal(tile.bytes.begin() + 3, tile.bytes.end(), tile.bytes.begin()); }

// An even sample of at most max_tiles, in random order.
std::vector<Example> read_tiles(const std::vector<Path>& files, int side, Random& random,
                                const std::function<void(const std::string&)>& note) {
    std::vector<Example> tiles;
    int seen = 0;
    for (const Path& file : files) {
        const Part part = std::move(about(file.string(), [&] { return read_document(file); }).parts[0]);
        const Kind kind = find_kind(part.image, part.hints);
        const int before = seen;
        for (Example& tile :
             cut({converted(rgb_of(part.image), Depth::u8), kind == Kind::color || kind == Kind::pixel}, side)) {
            if (is_flat(tile.full)) continue;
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
void cut_until_enough(std::vector<Example>& tiles) {
    for (int side = tile_side / 2; side >= min_side && tiles.size() < held_out_share; side /= 2) {
        std::vector<Example> finer;
        for (const Example& tile : tiles) std::ranges::move(cut(tile, side), std::back_inserter(finer));
        tiles = std::move(finer);
    }
}

// A square from a random place, flipped and turned at random.
Image any_square(const Image& image, int side, Random& random) {
    const auto start = [&](int size) { return random.below(std::max(size - side, 0) + 1); };
    const Rect rect{start(image.width), start(image.height), side, side};
    if (side <= std::min(image.width, image.height)) return upright(cropped(image, rect), 1 + random.below(8));
    Image mirrored(image.resized(side, side));
    store(load(image, rect), mirrored, 0, 0);
    return upright(mirrored, 1 + random.below(8));
}

// Soft input has the most grain to get back. A model without hints cannot tell compressed input, where LPIPS would
// reward it for sharpening the artefacts.
float perceptual_share(Reduction reduction) {
    return reduction == Reduction::bicubic ? 1 : reduction >= Reduction::jpeg90 ? 0 : 0.3F;
}

// A usual JPEG has the most to get back for the least PSNR. A coarse one has lost all sign of where its grain was.
float perceptual_share(const Compression& compression) {
    return compression.jpeg == 0 ? 1 : compression.jpeg < jpeg_step(62) ? 1.7F : 0.6F;
}

// With true context round it, for a model that sees a patch alone.
Crop open_crop(const Example& example, Reduction reduction, const Recipe& recipe, Random& random) {
    const int scale = recipe.shape.scale, margin = patch_halo(recipe.shape) + 2;  // and the kernel's reach
    const Rect rect{margin, margin, recipe.crop, recipe.crop};
    const Image full = any_square(example.full, (recipe.crop + 2 * margin) * scale, random);
    const Rect whole{0, 0, recipe.crop * scale, recipe.crop * scale};
    return {load(reduced(full, scale, reduction, {}, random).image, rect.grown(patch_halo(recipe.shape))),
            {},
            load(full, rect.scaled(scale)),
            whole,
            whole,
            perceptual_share(reduction)};
}

// As a texture that tiles, for a model whose halo would take more work than the crop. The loss leaves out the seam.
Crop wrapped_crop(const Example& example, Reduction reduction, const Recipe& recipe, Random& random) {
    constexpr Edges wrap{Edge::wrap, Edge::wrap};
    const int scale = recipe.shape.scale;
    Image full = any_square(example.full, recipe.crop * scale, random);
    // Other colours with the same brightness, so that the few materials do not teach that grain is brown.
    if (example.is_color && random.below(2) == 0) full = with_channels(full, std::array{2, 1, 0});
    Reduced small = reduced(full, scale, reduction, wrap, random);
    // Data goes through the model a channel at a time, and so does grey.
    if (!example.is_color || random.below(24) == 0) {
        const int c = example.is_color ? 1 : random.below(5) % 3;
        for (Image* image : {&full, &small.image}) *image = with_channels(*image, std::array{c, c, c});
    }
    const Rect rect = small.image.whole().grown(patch_halo(recipe.shape)), judged = full.whole().grown(-scale);
    // LPIPS's first layer has a stride of 4. In one fixed place, it would reward patterns that suit that grid.
    const Rect seen{judged.x + random.below(4) - 2, judged.y + random.below(4) - 2, judged.width, judged.height};
    return {load(small.image, rect, wrap),
            hint_planes(small.compression, !example.is_color, rect, small.image.size(), wrap),
            load(full, full.whole()),
            judged,
            seen,
            example.is_color ? perceptual_share(small.compression) : 0};
}

}  // namespace

Dataset load_dataset(const std::vector<Path>& files, const std::vector<Path>& validation, const Recipe& recipe,
                     const std::function<void(const std::string&)>& note) {
    Random random(recipe.seed);
    std::vector<Example> tiles = read_tiles(files, tile_side, random, note);
    std::vector<Example> held_out = read_tiles(validation, validation_tile_side, random, note);
    if (validation.empty()) {
        cut_until_enough(tiles);
        const size_t count = std::min((tiles.size() + held_out_share - 1) / held_out_share, max_held_out);
        std::move(tiles.end() - static_cast<ptrdiff_t>(count), tiles.end(), std::back_inserter(held_out));
        tiles.resize(tiles.size() - count);
    }
    if (tiles.empty() || held_out.empty())
        fail("too little to train on: it takes a texture of 64×64 or more that is not flat");
    Dataset dataset{std::move(tiles), std::move(held_out)};
    for (const Example& example : dataset.fitted) {
        dataset.fingerprint = XXH3_64bits_withSeed(example.full.row(0), example.full.bytes.size(), dataset.fingerprint);
    }
    return dataset;
}

Crop draw_crop(const std::vector<Example>& examples, const Recipe& recipe, Random& random) {
    const Example& example = examples[random.below(static_cast<int>(examples.size()))];
    const Reduction reduction = recipe.reductions[random.below(static_cast<int>(recipe.reductions.size()))];
    return (inner_halo(recipe.shape) > 0 ? wrapped_crop : open_crop)(example, reduction, recipe, random);
}

}  // namespace texup
