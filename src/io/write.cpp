#include "io/write.hpp"

#include <numeric>

#include "base/names.hpp"
#include "io/codecs.hpp"
#include "io/dds/format.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

// What a format can hold.
struct Capacity {
    std::string name;
    std::vector<Depth> depths;  // from the coarsest
    int max_side = INT32_MAX;
    int least_colors = 1, most_colors = 3;
    bool alpha = true;
    bool extra_channels = false, parts = false, palette = false;
    bool negative = true;
    bool soft_alpha = true;
};

Capacity capacity_of(Format format, const Document& source, const WriteOptions& options) {
    using enum Depth;
    const std::string name = name_of(format);
    switch (format) {
        case Format::png: return {.name = name, .depths = {u8, u16}, .palette = true};
        case Format::jpeg: return {.name = name, .depths = {u8}, .max_side = 65500, .alpha = false};
        case Format::tga: return {.name = name, .depths = {u8}, .max_side = 65535, .palette = true};
        case Format::bmp: return {.name = name, .depths = {u8}, .least_colors = 3, .palette = true};
        case Format::webp: return {.name = name, .depths = {u8}, .max_side = 16383, .least_colors = 3};
        case Format::tiff:
            return {
                .name = name, .depths = {u8, u16, f16, f32}, .extra_channels = true, .parts = true, .palette = true};
        case Format::exr: return {.name = name, .depths = {f16, f32}, .extra_channels = true, .parts = true};
        case Format::hdr: return {.name = name, .depths = {f32}, .least_colors = 3, .alpha = false, .negative = false};
        case Format::psd: fail("PSD cannot be written");
        case Format::dds: break;
    }
    const DdsFormat dds = output_dds_format(source, options);
    const Layout layout = dds.layout(1, 1);
    return {.name = "DDS " + dds.name,
            .depths = {layout.depth},
            .least_colors = layout.colors,
            .most_colors = dds.stored_colors(),
            .alpha = layout.has_alpha,
            .parts = source.format == Format::dds,
            .negative = dds.codec != DdsCodec::bc6h || dds.is_signed,
            .soft_alpha = dds.codec != DdsCodec::bc1};
}

void require(Loss loss, const WriteOptions& options, const std::string& what) {
    if (!options.losses.contains(loss)) fail("{}; --drop {} accepts that loss", what, name_of(loss));
}

Depth target_depth(Depth source, const Capacity& capacity, const WriteOptions& options) {
    const auto holds = [&](Depth depth) { return std::ranges::count(capacity.depths, depth) > 0; };
    if (options.depth) {
        if (!holds(*options.depth)) fail("{} has no {} texels", capacity.name, name_of(*options.depth));
        return *options.depth;
    }
    if (holds(source)) return source;
    if (source == Depth::u8) return capacity.depths.front();
    if (capacity.depths.back() == Depth::u8 && options.dds_format.empty()) {
        fail("{} cannot hold {} texels; --depth 8 accepts that loss", capacity.name, name_of(source));
    }
    return capacity.depths.back();
}

void check_range(const Image& image, const Layout& target, const Capacity& capacity, const WriteOptions& options) {
    if (!is_float(image.depth) || (target.depth >= image.depth && capacity.negative)) return;
    const float high = target.depth == Depth::f32 ? HUGE_VALF : target.depth == Depth::f16 ? 65504 : 1;
    const float low = is_float(target.depth) && capacity.negative ? -high : 0;
    for (const Range& range : channel_ranges(image)) {
        if (range.low >= low && range.high <= high) continue;
        require(Loss::range, options,
                fmt::format("its values run from {} to {}, past what {} {} holds", range.low, range.high,
                            name_of(target.depth), capacity.name));
    }
}

bool colors_fit(const Part& part, int colors) {
    if (colors >= part.image.colors) return true;
    if (colors == 1) return is_grey(part.image);
    return part.hints.rebuilt_z || channel_ranges(part.image)[2].high == 0 ||
           normal_statistics(part.image).looks_like_normals();
}

// One bit of alpha holds a cut-out, even with a soft rim. It blackens what it hides.
bool is_cut_out(const Image& image) {
    size_t soft = 0;
    for (int y = 0; y < image.height; ++y) {
        const Planes row = load(image, {0, y, image.width, 1});
        soft += std::ranges::count_if(row[image.alpha()].values(),
                                      [](float alpha) { return alpha > 0.1F && alpha < 0.9F; });
    }
    return soft * 4 <= static_cast<size_t>(image.width) * image.height &&
           channel_ranges(image)[image.alpha()].high > 0.5F;
}

Layout target_layout(const Part& part, const Capacity& capacity, Format format, bool converts,
                     const WriteOptions& options) {
    const Image& image = part.image;
    Layout target = image;
    target.depth = target_depth(image.depth, capacity, options);
    target.has_alpha = image.has_alpha && capacity.alpha && (capacity.soft_alpha || !converts || is_cut_out(image));
    if (converts) {
        if (!part.hints.labels.empty() && capacity.extra_channels)
            require(Loss::range, options, "a conversion changes its channels of identifiers");
        if (image.has_alpha && !target.has_alpha && channel_ranges(image)[image.alpha()].low < 1) {
            require(Loss::alpha, options,
                    capacity.name + (capacity.alpha ? " has only one bit of alpha" : " has no alpha"));
        }
        if (!colors_fit(part, capacity.most_colors))
            require(Loss::channels, options, capacity.name + " has too few colour channels");
        check_range(image, target, capacity, options);
    }
    const int extras = image.channels - image.colors - image.has_alpha;
    if (extras > 0 && !capacity.extra_channels) {
        require(Loss::channels, options, fmt::format("{} has no place for {} of its channels", capacity.name, extras));
    }
    if (options.keep_palette && part.palette && (!capacity.palette || target.depth != Depth::u8)) {
        fail("--keep-palette needs an 8-bit PNG, TGA, BMP or TIFF output");
    }
    target.colors = capacity.most_colors == 1 ? 1 : std::max(image.colors, capacity.least_colors);
    target.channels = target.colors + target.has_alpha + (capacity.extra_channels ? extras : 0);
    if (converts && format != Format::tiff) target.premultiplied = format == Format::exr && target.has_alpha;
    return target;
}

}  // namespace

std::vector<Layout> target_layouts(const Document& source, Format format, int scale, const WriteOptions& options) {
    const Capacity capacity = capacity_of(format, source, options);
    if (source.parts.size() > 1 && !capacity.parts) {
        require(Loss::parts, options,
                fmt::format("{} holds only the first of its {} pictures", capacity.name, source.parts.size()));
    }
    const bool converts =
        format != source.format || options.depth || (format == Format::dds && !options.dds_format.empty());
    std::vector<Layout> layouts;
    for (const Part& part : std::span(source.parts).first(capacity.parts ? source.parts.size() : 1)) {
        const int64_t width = int64_t{part.image.width} * scale, height = int64_t{part.image.height} * scale;
        if (std::max(width, height) > capacity.max_side) {
            fail("{}×{} is too large for {}, which holds {} texels a side", width, height, capacity.name,
                 capacity.max_side);
        }
        layouts.push_back(target_layout(part, capacity, format, converts, options));
    }
    return layouts;
}

RowSource with_channels_of(const Layout& target, RowSource source) {
    const Layout from = source.layout;
    if (from.channels == target.channels && from.colors == target.colors) return source;
    std::vector<int> order(target.channels);
    for (int c = 0; c < target.channels; ++c)
        order[c] = c < target.colors ? c % from.colors : c - target.colors + from.colors;
    return {target.resized(from.width, from.height), [=, rows = std::move(source.rows)](int first, int count) {
                Image band = with_channels(rows(first, count), order);
                static_cast<Layout&>(band) = target.resized(band.width, band.height);
                return band;
            }};
}

void write_document(const Output& output, NewFile& file) {
    switch (output.format) {
        case Format::png: return write_png(output, file);
        case Format::jpeg: return write_jpeg(output, file);
        case Format::tga: return write_tga(output, file);
        case Format::bmp: return write_bmp(output, file);
        case Format::webp: return write_webp(output, file);
        case Format::dds: return write_dds(output, file);
        default: return oiio().write(output, file);
    }
}

Format writable_format(const Path& path) {
    const std::optional<Format> format = format_named_by(path);
    if (!format || format == Format::psd) {
        fail<UsageError>("{}: texup writes png, jpg, tga, bmp, webp, dds, tif, exr and hdr", path.string());
    }
    return *format;
}

void write_image(const Image& image, const Path& path, Existing existing) {
    const Format format = writable_format(path);
    about(path.string(), [&] {
        const Document source(is_float(image.depth) ? Format::exr : Format::png, image);
        const Layout target = target_layouts(source, format, 1, {})[0];
        const Image texels = converted(image, target.depth);
        NewFile file(path, existing);
        write_document({source, format, 1, {}, {{with_channels_of(target, rows_of(texels)), nullptr}}}, file);
        file.commit();
    });
}

}  // namespace texup
