#include <atomic>

#include "base/parallel.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/dds/header.hpp"
#include "io/dds/surface.hpp"
#include "texture/naming.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

int side_at(int side, int level) { return std::max(side >> level, 1); }

// Two channels are a normal's X and Y unless the name says otherwise, or they leave the unit disc.
bool holds_normals(const Image& image, const std::string& name) {
    const NamedRole named = role_in_name(name);
    if (is_float(image.depth) || ((named.role == Role::data || named.role == Role::packed) && !named.weak))
        return false;
    if (named.role == Role::normal) return true;
    std::atomic<size_t> outside = 0;
    parallel_rows(image.width, image.height, [&](int y) {
        const Planes row = load(image, {0, y, image.width, 1});
        int count = 0;
        for (int x = 0; x < image.width; ++x)
            count += std::pow(row[0][x] - 0.5F, 2.0F) + std::pow(row[1][x] - 0.5F, 2.0F) > 0.3F;
        outside += count;
    });
    return outside * 10 <= static_cast<size_t>(image.width) * image.height;
}

void rebuild_z(Image& image) {
    parallel_rows(image.width, image.height, [&](int y) {
        Planes row = load(image, {0, y, image.width, 1});
        for (int x = 0; x < image.width; ++x) {
            const float u = row[0][x] - 0.5F, v = row[1][x] - 0.5F;
            row[2][x] = 0.5F + std::sqrt(std::max(0.25F - u * u - v * v, 0.0F));
        }
        store(row, image, 0, y);
    });
}

// The decoded layout has channels that the format may not really hold.
void settle_channels(Document& document, const DdsHeader& header, const std::string& name) {
    const DdsFormat& format = header.format;
    const auto all_parts = [&](auto test) {
        return std::ranges::all_of(document.parts, [&](const Part& part) { return test(part.image); });
    };
    const auto is_even = [](const Image& image, float least) {
        const Range alpha = channel_ranges(image)[3];
        return alpha.low == alpha.high && alpha.low >= least;
    };
    // A palette's fourth bytes are often unused, and left at 0.
    const bool unused =
        format.codec == DdsCodec::palette && format.packing.bytes == 1 &&
        all_parts([&](const Image& image) { return is_even(image, 1) || channel_ranges(image)[3].high == 0; });
    if (unused || (header.opaque && document.parts[0].image.channels == 4) ||
        (format.codec == DdsCodec::bc1 && all_parts([&](const Image& image) { return is_even(image, 1); }))) {
        for (Part& part : document.parts) part.image = rgb_of(part.image);
    }
    if (format.stored_colors() == 2 && all_parts([&](const Image& image) { return holds_normals(image, name); })) {
        for (Part& part : document.parts) {
            rebuild_z(part.image);
            part.hints.rebuilt_z = true;
        }
    }
}

DdsHeader header_for(const Output& output) {
    const Layout& layout = output.parts[0].texels.layout;
    const auto* native = output.native<DdsNative>();
    DdsHeader header{output_dds_format(output.source, output.options), layout.width, layout.height};
    const Mips mips = output.options.mips;
    const bool chain = mips == Mips::keep ? !native || native->levels.size() > 1 : mips == Mips::full;
    header.levels = chain ? full_chain(layout.size()) : 1;
    header.surfaces = output.parts.size();
    header.cubes = output.source.cubes;
    header.premultiplied = layout.premultiplied;
    header.hints = output.source.parts[0].hints;
    // Editors tag every PNG as sRGB, normal maps too, and here the tag would change what a shader reads.
    if (!native) header.hints.srgb.reset();
    if (!output.options.dds_format.empty()) {
        if (const std::optional<bool> srgb = parse_dds_choice(output.options.dds_format).srgb) header.hints.srgb = srgb;
    }
    return header;
}

// Writes the top level as it is made, and returns it whole if levels must be made from it.
Image write_top(const RowSource& texels, const DdsFormat& format, bool keep, Sink& file) {
    Image top = keep ? Image(texels.layout) : Image();
    for_each_band(texels, RowOrder::top_down, [&](const Image& band, int first) {
        if (keep) std::ranges::copy(band.bytes, top.row(first));
        return [&file, bytes = encode_surface(format, band)] { file.write(bytes); };
    });
    return top;
}

void write_surface(const Output& output, size_t index, const DdsHeader& header, Sink& file) {
    const OutputPart& part = output.parts[index];
    const auto* native = output.native<DdsNative>(index);
    const bool same_blocks = native && native->format.name == header.format.name &&
                             output.source.parts[index].image.premultiplied == header.premultiplied;
    // The source's own levels go below the new ones, where they fit.
    const int above_kept = same_blocks && !native->levels.empty()
                               ? std::min(output.level_of_source(index).value_or(header.levels), header.levels)
                               : header.levels;
    std::span<const Bytes> kept = native ? std::span(native->levels) : std::span<const Bytes>{};
    kept = kept.first(std::min<size_t>(kept.size(), header.levels - above_kept));
    const auto write_below = [&](const Image& image, int count) {
        for (const Image& level : part.make_mips(image, count)) file.write(encode_surface(header.format, level));
    };
    if (above_kept > 0) write_below(write_top(part.texels, header.format, above_kept > 1, file), above_kept - 1);
    for (const Bytes& level : kept) file.write(level);
    const int written = above_kept + static_cast<int>(kept.size());
    if (written == header.levels) return;
    Image last(header.format.layout(side_at(header.width, written - 1), side_at(header.height, written - 1)));
    decode_surface(header.format, kept.back(), last);
    last.premultiplied = header.premultiplied;
    if (header.hints.rebuilt_z) rebuild_z(last);
    write_below(last, header.levels - written);
}

Document read_dds(ByteView file, const ReadOptions& options) {
    const DdsHeader header = parse_dds_header(file);
    Layout layout = header.format.layout(header.width, header.height);
    layout.premultiplied = layout.has_alpha && header.premultiplied;
    constexpr size_t most_surfaces = size_t{2048} * 6;  // Direct3D's limit
    if (header.surfaces > most_surfaces) fail("damaged DDS: it claims {} pictures", header.surfaces);
    Document document;
    document.cubes = header.cubes;
    for (size_t offset = header.size; document.parts.size() < header.surfaces;) {
        Part& part = document.parts.emplace_back();
        part.image = options.allocate(layout);
        part.hints = header.hints;
        DdsNative native{header.format, Bytes(file.data(), file.data() + header.size), {}};
        for (int level = 0; level < header.levels; ++level) {
            const ByteView data = slice(
                file, offset, header.format.level_bytes(side_at(header.width, level), side_at(header.height, level)));
            offset += data.size();
            if (level == 0) decode_surface(header.format, data, part.image);
            if (header.levels > 1 || header.format.has_blocks()) native.levels.emplace_back(data.begin(), data.end());
        }
        part.native = std::move(native);
    }
    if (!header.format.is_writable())
        document.notes.push_back(fmt::format("its {} texels become direct colour", header.format.name));
    settle_channels(document, header, options.name);
    return document;
}

Capacity dds_capacity(const Document& source, const WriteOptions& options) {
    const DdsFormat dds = output_dds_format(source, options);
    const Layout layout = dds.layout(1, 1);
    return {.depths = {layout.depth},
            .least_colors = layout.colors,
            .most_colors = dds.stored_colors(),
            .alpha = layout.has_alpha ? Capacity::Alpha::straight : Capacity::Alpha::none,
            .soft_alpha = dds.codec != DdsCodec::bc1,
            .negative = dds.codec == DdsCodec::plain || dds.is_signed,
            .parts = std::any_cast<DdsNative>(&source.parts[0].native) != nullptr,
            .block = dds.has_blocks() ? 4 : 1,
            .variant = dds.name};
}

void write_dds(const Output& output, Sink& file) {
    const DdsHeader header = header_for(output);
    const auto* native = output.native<DdsNative>();
    file.write(make_dds_header(header, native ? ByteView(native->header) : ByteView{}));
    for (size_t i = 0; i < output.parts.size(); ++i) write_surface(output, i, header, file);
}

}  // namespace

extern const Coder dds_coder{from_bytes<read_dds>, write_dds, dds_capacity};

}  // namespace texup
