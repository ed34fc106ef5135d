#include "library/memory.hpp"

#include <bit>

#include "base/context.hpp"
#include "base/error.hpp"
#include "network/model_file.hpp"
#include "texture/options.hpp"
#include "texture/statistics.hpp"
#include "texture/upscaler.hpp"

namespace texup {
namespace {

void write_texels(const Image& image, const Treatment& treatment, void* result) {
    for_each_band(upscaler(image, treatment).rows(), RowOrder::top_down, [&](const Image& band, int first) {
        std::ranges::copy(band.bytes, static_cast<uint8_t*>(result) + first * band.row_bytes());
        return [] {};
    });
}

}  // namespace

Image image_of(const TextureView& view) {
    constexpr int max_side = 1 << 20;
    if (!view.texels || std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > max_side ||
        view.channels < 1 || view.channels > 4) {
        fail("a texture needs texels, sides from 1 to {}, and 1 to 4 channels", max_side);
    }
    const bool has_alpha = view.channels % 2 == 0;
    Image image(Layout{view.width, view.height, view.channels, view.depth, view.channels - has_alpha, has_alpha,
                       has_alpha && view.premultiplied});
    const size_t stride = view.row_bytes == 0 ? image.row_bytes() : view.row_bytes;
    if (stride < image.row_bytes()) fail("rows of {} bytes cannot lie {} apart", image.row_bytes(), stride);
    for (int y = 0; y < image.height; ++y)
        std::copy_n(static_cast<const uint8_t*>(view.texels) + y * stride, image.row_bytes(), image.row(y));
    return image;
}

Treatment treatment_for(const Image& image, const Options& options, bool in_sampler) {
    if (options.scale < 1 || options.scale > (in_sampler ? 8 : Sizing::max_scale) ||
        (in_sampler && !std::has_single_bit(static_cast<unsigned>(options.scale))))
        fail("the scale must be {}, not {}", in_sampler ? "1, 2, 4 or 8" : "from 1 to 16", options.scale);
    Settings settings;
    settings.patches_only = in_sampler;
    settings.filter = options.filter;
    settings.model = options.model.empty() ? nullptr : named_model(options.model);
    if (in_sampler && settings.model)
        check_is_patch_model(settings.model->onnx() ? load_model(options.model) : settings.model->models()[0]);
    settings.kind = options.kind;
    settings.edge_x = options.edge_x;
    settings.edge_y = options.edge_y;
    settings.alpha = options.alpha;
    if (options.denoise < 0 || options.denoise > 100 ||
        !(options.anchor.value_or(0) >= 0 && options.anchor.value_or(0) <= 1))
        fail("denoise must be from 0 to 100, and anchor from 0 to 1");
    settings.compression = options.denoise > 0 ? usual_jpeg(options.denoise) : Compression{.blocks = options.was_bc1};
    settings.anchor = options.anchor;
    Hints hints;
    hints.name = options.name;
    settings.keeps_size = true;
    return choose_treatment(image, hints, settings, {image.width * options.scale, image.height * options.scale});
}

void upscale(const TextureView& source, void* result, const Options& options, const Context& context) {
    as_library_call(context, [&] {
        if (!result) fail("the result needs a place");
        check_limits({source.width, source.height, source.channels, source.depth});
        const Image image = image_of(source);
        write_texels(image, treatment_for(image, options, false), result);
    });
}

Texture upscaled(const TextureView& source, const Flags& flags, const std::string& name, const Context& context) {
    return as_library_call(context, [&] {
        static const std::vector<Option<Settings>> options = [] {
            std::vector<Option<Settings>> all = texture_options();
            all.insert(all.begin(), device_option());
            return all;
        }();
        Settings settings;
        apply_options(options, flags, settings);
        settle_for_all_files(settings);
        check_limits({source.width, source.height, source.channels, source.depth});
        const Image image = image_of(source);
        Hints hints;
        hints.name = name;
        const Treatment treatment = choose_treatment(image, hints, settings, settings.sizing.of(image.size()));
        const Layout layout = image.resized(treatment.size);
        if (layout.row_bytes() * layout.height > memory_limit()) throw std::bad_alloc();
        const auto made = std::make_shared<Image>(layout);
        write_texels(image, treatment, made->row(0));
        return Texture{{made, made->row(0)}, made->width, made->height};
    });
}

Scoring scoring_with(const std::string& lpips_weights) {
    Scoring scoring;
    if (!lpips_weights.empty()) scoring.lpips = Lpips::from_file(lpips_weights);
    return scoring;
}

Comparison comparison_of(const Scores& scores) {
    const auto score = [&](Metric metric) {
        return scores.contains(metric) ? std::optional(scores.at(metric)) : std::nullopt;
    };
    using enum Metric;
    return {score(psnr), score(ssim), score(flip), score(lpips), score(angle), score(error)};
}

Comparison compare(const TextureView& reference, const TextureView& test, const std::string& lpips_weights,
                   const Context& context) {
    return as_library_call(context, [&] {
        const std::array images{image_of(reference), image_of(test)};
        if (images[0].size() != images[1].size())
            fail<UsageError>("the sizes differ: the reference is {}×{} and the test {}×{}", reference.width,
                             reference.height, test.width, test.height);
        for (const Image& image : images) {
            if (const std::string bad = describe_non_finite(image); !bad.empty()) fail("{}", bad);
        }
        return comparison_of(score_images(images[0], images[1], scoring_with(lpips_weights),
                                          {find_kind(images[0], {}) == Kind::normal}));
    });
}

}  // namespace texup
