#include "io/write.hpp"

#include <numeric>

#include "base/names.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

// What the output's format can hold, under the name that messages give it.
struct Room : Capacity {
    std::string name;

    Room(Format format, const Document& source, const WriteOptions& options)
        : Capacity(format->code().capacity ? format->code().capacity(source, options) : format->capacity),
          name(format->name + (variant.empty() ? "" : " " + variant)) {}

    bool has_alpha() const { return alpha != Alpha::none; }
};

void require(Loss loss, const WriteOptions& options, const std::string& what) {
    if (!options.losses.contains(loss)) fail("{}; --drop {} accepts that loss", what, name_of(loss));
}

Depth target_depth(Depth source, const Room& capacity, const WriteOptions& options) {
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

void check_range(const Image& image, const Layout& target, const Room& capacity, const WriteOptions& options) {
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

Layout target_layout(const Part& part, const Room& capacity, bool converts, const WriteOptions& options) {
    const Image& image = part.image;
    Layout target = image;
    target.depth = target_depth(image.depth, capacity, options);
    target.has_alpha =
        image.has_alpha && capacity.has_alpha() && (capacity.soft_alpha || !converts || is_cut_out(image));
    if (converts) {
        if (!part.hints.labels.empty() && capacity.extra_channels)
            require(Loss::range, options, "a conversion changes its channels of identifiers");
        if (image.has_alpha && !target.has_alpha && channel_ranges(image)[image.alpha()].low < 1) {
            require(Loss::alpha, options,
                    capacity.name + (capacity.has_alpha() ? " has only one bit of alpha" : " has no alpha"));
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
    if (converts && capacity.alpha != Room::Alpha::either)
        target.premultiplied = capacity.alpha == Room::Alpha::premultiplied && target.has_alpha;
    return target;
}

// Direct3D takes block-compressed textures only in whole blocks. A source that its engine takes without them is left
// exactly in proportion, as is one that is only converted.
Size in_whole_blocks(Size size, Size source, int block, bool converts) {
    const int scale = size.width / source.width;
    if (size == source || (!converts && size == Size{source.width * scale, source.height * scale} &&
                           (source.width % block != 0 || source.height % block != 0)))
        return size;
    const auto side = [block](int wanted, int least) {
        return std::max(wanted / block, (least + block - 1) / block) * block;
    };
    return {side(size.width, source.width), side(size.height, source.height)};
}

}  // namespace

std::vector<Layout> target_layouts(const Document& source, Format format, Sizing sizing, const WriteOptions& options) {
    const Room capacity(format, source, options);
    if (source.parts.size() > 1 && !capacity.parts) {
        require(Loss::parts, options,
                fmt::format("{} holds only the first of its {} pictures", capacity.name, source.parts.size()));
    }
    const bool converts =
        format != source.format || options.depth || (!capacity.variant.empty() && !options.dds_format.empty());
    // A size is that of the picture as it is seen.
    if (sizing.size && sizing.size->height > 0 && Turn(source.orientation).transposed)
        std::swap(sizing.size->width, sizing.size->height);
    std::vector<Layout> layouts;
    for (const Part& part : std::span(source.parts).first(capacity.parts ? source.parts.size() : 1)) {
        const auto [width, height] =
            in_whole_blocks(sizing.of(part.image.size()), part.image.size(), capacity.block, converts);
        if (std::max(width, height) > capacity.max_side) {
            fail("{}×{} is too large for {}, which holds {} texels a side", width, height, capacity.name,
                 capacity.max_side);
        }
        layouts.push_back(target_layout(part, capacity, converts, options).resized(width, height));
    }
    return layouts;
}

RowSource with_channels_of(const Layout& target, RowSource source) {
    const Layout from = source.layout;
    if (from.channels == target.channels && from.colors == target.colors) return source;
    std::vector<int> order(target.channels);
    for (int c = 0; c < target.channels; ++c)
        order[c] = c < target.colors ? c % from.colors : c - target.colors + from.colors;
    return {target.resized(from.width, from.height),
            [=, rows = std::move(source.rows)](int first, int count) {
                Image band = with_channels(rows(first, count), order);
                static_cast<Layout&>(band) = target.resized(band.width, band.height);
                return band;
            },
            source.bands_at_once};
}

void write_document(const Output& output, Sink& sink) { output.format->code().write(output, sink); }

Format writable_format(const Path& path) {
    const Format format = format_named_by(path);
    if (!format || !format->is_writable())
        fail<UsageError>("{}: texup writes {}", path.string(), writable_extensions());
    return format;
}

void write_image(const Image& image, const Path& path, Existing existing) {
    const Format format = writable_format(path);
    about(path.string(), [&] {
        const Document source(image);
        const Layout target = target_layouts(source, format, {1, {}}, {})[0];
        const Image texels = converted(image, target.depth);
        NewFile file(path, existing);
        write_document({source, format, {}, {{with_channels_of(target, rows_of(texels)), nullptr}}}, file);
        file.commit();
    });
}

}  // namespace texup
