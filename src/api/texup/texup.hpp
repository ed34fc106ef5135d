// The texup library: upscale a texture in memory, or sample it enlarged without ever storing the result.
// Everything here throws std::runtime_error for a request that it cannot meet.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "export.hpp"
#include "types.hpp"

namespace texup {

// For one that is wrong whatever the texture holds, such as an option that does not exist.
struct TEXUP_EXPORT WrongRequest : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Interleaved texels, top row first: grey, grey and alpha, RGB or RGBA.
struct TextureView {
    const void* texels = nullptr;
    int width = 0, height = 0, channels = 0;
    Depth depth = Depth::u8;
    std::size_t row_bytes = 0;  // 0 if there is no gap between rows
    bool premultiplied = false;
};

// As the command's options. Whatever is empty is chosen from the texture and its name.
struct Options {
    int scale = 2;      // from 1 to 16; for a Sampler 1, 2, 4 or 8
    std::string model;  // a shipped model's name, or the path of a model file
    std::optional<Filter> filter;
    std::optional<Kind> kind;
    std::optional<Edge> edge_x, edge_y;
    std::optional<AlphaUse> alpha;
    int denoise = 0;       // the quality of the JPEG that the texels once were, from 1 to 100
    bool was_bc1 = false;  // or that they were BC1, BC2 or BC3
    std::optional<float> anchor;
    std::string name;  // of the texture's file

    // For a Sampler.
    bool srgb = false;  // the colour is stored in sRGB's curve, and samples are to be linear light
    bool cache = true;  // keep up to 256 tiles of 32×32 texels for each thread, shared by all samplers
};

// Writes scale² times the texels to `result`, in the source's channels and depth, with no gap between rows.
TEXUP_EXPORT void upscale(const TextureView& source, void* result, const Options& options = {},
                          const Context& context = {});

// The command's options by their long names, such as {{"size", "2048"}, {"kind", "normal"}}. A switch takes "true".
using Flags = std::vector<std::pair<std::string, std::string>>;

// In the source's channels and depth, with no gap between rows.
struct Texture {
    std::shared_ptr<void> texels;
    int width = 0, height = 0;
};

// Gives the texels that the command does for a lossless file of that name, at any size.
TEXUP_EXPORT Texture upscaled(const TextureView& source, const Flags& flags = {}, const std::string& name = {},
                              const Context& context = {});

// The scores of `texup compare`. One that does not apply is empty.
struct Comparison {
    std::optional<double> psnr, ssim, flip, lpips, angle, worst_error;
};

TEXUP_EXPORT Comparison compare(const TextureView& reference, const TextureView& test,
                                const std::string& lpips_weights = {}, const Context& context = {});

// Grey is spread over R, G and B, and alpha is 1 if there is none.
using Color = std::array<float, 4>;

// `stored` never runs the network: for rays that cannot show detail, as after a diffuse bounce.
enum class Detail { enlarged, stored };

// Holds a copy of the small texture, and its mips. Any number of threads may use one at once, and copies share it.
// It runs only models that see one patch, so never `best`.
class TEXUP_EXPORT Sampler {
public:
    explicit Sampler(const TextureView& source, const Options& options = {});

    // Of the enlarged texture.
    int width() const;
    int height() const;

    // What it holds, apart from the threads' caches.
    std::size_t bytes() const;

    // The texel that upscale() gives with the same model. Beyond the border, the edge modes apply.
    Color texel(int x, int y) const;

    // (0, 0) is the top left corner, and (1, 1) the bottom right. `footprint` is the width that the sample stands for,
    // as a share of the texture's longer side. Up to one enlarged texel, the result is bilinear between those; from one
    // stored texel on it is trilinear in the mips, and the network does not run. Between, it blends.
    Color sample(float u, float v, float footprint = 0, Detail detail = Detail::enlarged) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

}  // namespace texup
