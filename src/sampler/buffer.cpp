#include "sampler/buffer.hpp"

#include <bit>

#include "base/context.hpp"
#include "base/error.hpp"
#include "network/model_file.hpp"
#include "texture/upscaler.hpp"

namespace texup {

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

void upscale(const TextureView& source, void* result, const Options& options, const Context& context) try {
    const ContextScope scope(context);
    if (!result) fail("the result needs a place");
    check_limits({source.width, source.height, source.channels, source.depth});
    const Image image = image_of(source);
    for_each_band(upscaler(image, treatment_for(image, options, false)).rows(), RowOrder::top_down,
                  [&](const Image& band, int first) {
                      std::ranges::copy(band.bytes, static_cast<uint8_t*>(result) + first * band.row_bytes());
                      return [] {};
                  });
} catch (const Interrupted&) {
    fail("stopped");
}

}  // namespace texup
