// Our own, because engines depend on a TGA's origin, packing and palette, which OpenImageIO neither keeps nor, for
// 16-bit alpha, reads.
#include <cmath>
#include <cstring>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/packing.hpp"
#include "io/palette.hpp"

namespace texup {
namespace {

constexpr size_t header_size = 18, footer_size = 26, extension_size = 495;
constexpr size_t tables_offset = 482, alpha_type_offset = 494;
constexpr std::string_view signature{"TRUEVISION-XFILE.\0", 18};
enum Type : uint8_t { indexed = 1, color = 2, grey = 3, run_length = 8 };
enum Descriptor : uint8_t { alpha_bits = 15, from_right = 16, from_top = 32, interleaved = 192 };
enum AlphaType : uint8_t { no_alpha, ignorable_alpha, undefined_alpha, straight_alpha, premultiplied_alpha };

struct TgaNative {
    Packing packing;  // of a texel, or of a palette's entry
    bool compressed = false;
    uint8_t descriptor = 0;
    Bytes extension;
    std::array<int16_t, 2> origin{};  // on the screen
};

Packing packing_of(bool is_grey, int bits, bool declares_alpha) {
    if (is_grey && (bits == 8 || bits == 16)) return bits == 8 ? grey8 : grey_alpha8;
    if (!is_grey && (bits == 15 || bits == 16)) return bits == 16 && declares_alpha ? bgra5551 : bgr555;
    if (!is_grey && (bits == 24 || bits == 32)) return bits == 24 ? bgr8 : bgra8;
    fail("not a TGA file, or one with {} bits to a texel", bits);
}

// Runs may cross the end of a row.
ZeroedBytes expanded(ByteView data, size_t texels, size_t bytes) {
    if (texels > data.size() * 128) fail("the file is cut short");
    ZeroedBytes result(texels * bytes);
    for (size_t from = 0, to = 0; to < result.size();) {
        const uint32_t packet = field(data, from++, 1);
        const size_t size = (packet % 128 + 1) * bytes;
        if (size > result.size() - to) fail("damaged TGA: a run passes the end of the picture");
        const ByteView values = slice(data, from, packet < 128 ? size : bytes);
        for (const size_t end = to + size; to < end; to += values.size()) std::ranges::copy(values, &result[to]);
        from += values.size();
    }
    return result;
}

void append_compressed(Bytes& file, ByteView row, size_t bytes) {
    const size_t count = row.size() / bytes;
    const auto repeats = [&](size_t x) {
        return x + 1 < count && row[x * bytes] == row[(x + 1) * bytes] &&
               std::memcmp(&row[x * bytes], &row[(x + 1) * bytes], bytes) == 0;
    };
    for (size_t x = 0, length = 0; x < count; x += length) {
        const bool run = repeats(x);
        length = 1;
        while (length < 128 && x + length < count && (run ? repeats(x + length - 1) : !repeats(x + length))) ++length;
        file.push_back(static_cast<uint8_t>((run ? 128 : 0) + length - 1));
        append(file, row.subspan(x * bytes, run ? bytes : length * bytes));
    }
}

Bytes extension_of(ByteView file) {
    if (file.size() < header_size + footer_size || !text_of(file).ends_with(signature)) return {};
    const size_t offset = field(file, file.size() - footer_size);
    if (offset == 0 || offset + extension_size > file.size()) return {};
    return {&file[offset], &file[offset] + extension_size};
}

// Programs that declare no alpha often leave zeros in its place, which must not make the picture invisible.
bool alpha_is_blank(ByteView words, const Packing& packing) {
    for (size_t i = 0; i + packing.bytes <= words.size(); i += packing.bytes) {
        if ((field(words, i, packing.bytes) & packing.masks[3]) != 0) return false;
    }
    return true;
}

std::vector<Rgba> palette_colors(ByteView entries, const Packing& packing, size_t first) {
    Image row(packing.layout(static_cast<int>(entries.size()) / packing.bytes, 1));
    unpack_row(packing, entries, row, 0);
    std::vector<Rgba> colors(first + row.width, {0, 0, 0, 255});
    for (size_t i = first; i < colors.size(); ++i)
        std::copy_n(&row.bytes[(i - first) * row.channels], row.channels, colors[i].begin());
    colors.resize(std::min<size_t>(colors.size(), 256));
    return colors;
}

TgaNative tga_storage_for(const Output& output) {
    const Layout& layout = output.parts[0].texels.layout;
    const auto* own = output.native<TgaNative>();
    TgaNative native = own ? *own : TgaNative{};
    if (!own || output.options.depth) {
        native.packing =
            layout.colors == 1 ? (layout.has_alpha ? grey_alpha8 : grey8) : (layout.has_alpha ? bgra8 : bgr8);
    }
    if (!own || output.options.depth || (output.source.parts[0].palette && !output.palette())) {
        native.descriptor = (native.descriptor & ~alpha_bits) | std::popcount(native.packing.masks[3]);
    }
    native.descriptor &= alpha_bits | from_top;
    if (!native.extension.empty() && native.extension[alpha_type_offset] == premultiplied_alpha &&
        !layout.premultiplied)
        native.extension[alpha_type_offset] = straight_alpha;
    return native;
}

Document read_tga(ByteView file, const ReadOptions& options) {
    const ByteView header = slice(file, 0, header_size);
    const int type = header[2] & ~run_length, bits = header[16];
    if (header[1] > 1 || type < indexed || type > grey || (type == indexed && header[1] == 0)) fail("not a TGA file");
    if ((header[17] & interleaved) != 0) fail("TGA with interleaved rows is not supported");
    if (type == indexed && bits != 8) fail("TGA with {}-bit indices is not supported", bits);
    const int width = static_cast<int>(field(header, 12, 2)), height = static_cast<int>(field(header, 14, 2));
    const bool declares_alpha = (header[17] & alpha_bits) != 0;
    TgaNative native{packing_of(type == grey, type == indexed ? header[7] : bits, declares_alpha),
                     (header[2] & run_length) != 0, header[17], extension_of(file)};
    const Packing& stored = type == indexed ? grey8 : native.packing;
    Image image = options.allocate(stored.layout(width, height));

    const ByteView entries =
        slice(file, header_size + header[0], size_t{header[1]} * field(header, 5, 2) * ((header[7] + 7) / 8));
    ByteView words = file.subspan(header_size + header[0] + entries.size());
    const size_t texels = static_cast<size_t>(width) * height, row_size = static_cast<size_t>(width) * stored.bytes;
    const ZeroedBytes plain = native.compressed ? expanded(words, texels, stored.bytes) : ZeroedBytes{};
    words = native.compressed ? ByteView(plain) : slice(words, 0, row_size * height);
    // Many programs write an extension area of zeros beside real alpha, so its word for none holds only for blank
    // alpha.
    const uint8_t alpha_type = native.extension.empty() ? uint8_t{straight_alpha} : native.extension[alpha_type_offset];
    const bool in_doubt = !declares_alpha || alpha_type < straight_alpha;
    if (native.packing.masks[3] != 0 &&
        (alpha_type == ignorable_alpha ||
         (in_doubt && alpha_is_blank(type == indexed ? entries : words, native.packing)))) {
        native.packing.masks[3] = 0;
        image = Image(stored.layout(width, height));
    }
    for (int y = 0; y < height; ++y) {
        unpack_row(stored, words.subspan(y * row_size, row_size), image,
                   (native.descriptor & from_top) ? y : height - 1 - y);
    }
    if (native.descriptor & from_right) image = upright(image, 2);

    Document document =
        type != indexed
            ? Document(std::move(image))
            : indexed_document({palette_colors(entries, native.packing, field(header, 3, 2)), std::move(image)},
                               native.packing.masks[3] != 0, options);
    Part& part = document.parts[0];
    part.image.premultiplied = part.image.has_alpha && alpha_type == premultiplied_alpha;
    part.hints.alpha_is_data = part.image.has_alpha && alpha_type == undefined_alpha;
    native.origin = {static_cast<int16_t>(field(header, 8, 2)), static_cast<int16_t>(field(header, 10, 2))};
    if (!native.extension.empty()) {
        if (field(native.extension, tables_offset) != 0)
            document.notes.emplace_back("its colour correction table is left out");
        std::fill_n(&native.extension[tables_offset], 12, 0);
    }
    part.native = std::move(native);
    return document;
}

void write_tga(const Output& output, Sink& file) {
    const TgaNative native = tga_storage_for(output);
    const Palette* palette = output.palette();
    const RowSource source = stored_rows(output);
    const Packing& stored = palette ? grey8 : native.packing;
    Bytes header(header_size);
    header[2] = (palette ? indexed : source.layout.colors == 1 ? grey : color) | (native.compressed ? run_length : 0);
    for (size_t axis = 0; axis < 2; ++axis)
        set_field(header, 8 + 2 * axis, std::llround(native.origin[axis] * output.zoom()[axis]), 2);
    set_field(header, 12, source.layout.width, 2);
    set_field(header, 14, source.layout.height, 2);
    header[16] = 8 * stored.bytes;
    header[17] = native.descriptor;
    if (palette) {
        Image colors(Layout{static_cast<int>(palette->colors.size()), 1, 4, Depth::u8, 3, true});
        std::memcpy(colors.row(0), palette->colors.data(), colors.row_bytes());
        header[1] = 1;
        set_field(header, 5, colors.width, 2);
        header[7] = 8 * native.packing.bytes;
        header.resize(header_size + palette->colors.size() * native.packing.bytes);
        pack_row(native.packing, colors, 0, &header[header_size]);
    }
    file.write(header);
    const RowOrder order = (native.descriptor & from_top) ? RowOrder::top_down : RowOrder::bottom_up;
    for_each_band(source, order, [&](const Image& band, int) {
        Bytes data, row(static_cast<size_t>(band.width) * stored.bytes);
        data.reserve(row.size() * band.height);
        for (int y = 0; y < band.height; ++y) {
            pack_row(stored, band, order == RowOrder::top_down ? y : band.height - 1 - y, row.data());
            native.compressed ? append_compressed(data, row, stored.bytes) : append(data, row);
        }
        return [&file, bytes = std::move(data)] { file.write(bytes); };
    });
    const auto end = static_cast<uint64_t>(file.stream().tellp());
    Bytes footer(footer_size - signature.size());
    if (!native.extension.empty() && end <= UINT32_MAX) {
        file.write(native.extension);
        set_field(footer, 0, end);
    }
    file.write(footer);
    file.write(bytes_of(signature));
}

}  // namespace

extern const Coder tga_coder{from_bytes<read_tga>, write_tga};

}  // namespace texup
