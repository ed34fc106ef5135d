// Our own, because OpenImageIO misreads 32-bit files, and keeps neither packing nor palette.
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/packing.hpp"
#include "io/palette.hpp"

namespace texup {
namespace {

constexpr size_t file_header = 14, os2_header = 12, info_header = 40, v4_header = 108, v5_header = 124;
enum BmpCompression : uint32_t { plain = 0, runs8 = 1, runs4 = 2, fields = 3, alpha_fields = 6 };
constexpr uint32_t embedded_profile = four_cc("DEBM"), linked_profile = four_cc("KNIL"), srgb_space = four_cc("BGRs");

struct BmpNative {
    Packing packing = bgr8;
    bool has_masks = false, top_down = false;
    Bytes header;  // for its version, resolution and colour space
};

size_t row_size(int width, int bits) { return (static_cast<size_t>(width) * bits + 31) / 32 * 4; }

// Texels that the runs jump over keep index 0.
void expand_runs(ByteView data, int bits, Image& indices) {
    std::array<uint8_t, 256> values{};
    size_t at = 0;
    for (int x = 0, y = 0; y < indices.height;) {
        const int count = static_cast<int>(field(data, at, 1)), code = static_cast<int>(field(data, at + 1, 1));
        at += 2;
        const std::span run(values.data(), count > 0 ? count : code);
        if (count > 0) {
            unpack_indices(Bytes(count, code), bits, run);
        } else if (code == 1) {
            return;
        } else if (code <= 2) {
            x = code == 0 ? 0 : x + static_cast<int>(field(data, at, 1));
            y += code == 0 ? 1 : static_cast<int>(field(data, at + 1, 1));
            at += code;
            x = std::min(x, indices.width);
            continue;
        } else {
            const size_t size = (run.size() * bits + 15) / 16 * 2;
            unpack_indices(slice(data, at, size), bits, run);
            at += size;
        }
        // Writers encode a row's padding too.
        const int kept = std::min(static_cast<int>(run.size()), indices.width - x);
        std::copy_n(run.begin(), kept, indices.row(indices.height - 1 - y) + x);
        x += kept;
    }
}

std::vector<Rgba> palette_colors(ByteView file, size_t header_size, int bits) {
    const size_t entry = header_size == os2_header ? 3 : 4, start = file_header + header_size, end = field(file, 10);
    const size_t stated = header_size == os2_header ? 0 : field(file, 46), most = size_t{1} << bits;
    std::vector<Rgba> colors(std::min({stated == 0 ? most : stated, most, (std::max(end, start) - start) / entry}));
    for (size_t i = 0; i < colors.size(); ++i) {
        const ByteView color = slice(file, start + i * entry, 3);
        colors[i] = {color[2], color[1], color[0], 255};
    }
    return colors;
}

Packing packing_of(ByteView file, size_t header_size, int bits, uint32_t compression, ByteView words) {
    if (compression != plain) {
        const bool has_alpha = header_size >= 56 || compression == alpha_fields;
        return {bits / 8, {field(file, 54), field(file, 58), field(file, 62), has_alpha ? field(file, 66) : 0}};
    }
    if (bits != 32) return bits == 16 ? bgr555 : bgr8;
    // The fourth byte is padding by the rules, but games keep alpha there.
    for (size_t i = 3; i < words.size(); i += 4) {
        if (words[i] != words[3]) return bgra8;
    }
    return bgrx8;
}

BmpNative storage_for(const Output& output) {
    const bool has_alpha = output.parts[0].texels.layout.has_alpha;
    const auto* own = output.native<BmpNative>();
    BmpNative native = own ? *own : BmpNative{};
    if (!own || output.options.depth) {
        native.has_masks = has_alpha && !output.palette();
        native.packing = has_alpha ? bgra8 : bgr8;
    }
    if (output.palette() && has_alpha) fail("a BMP palette has no alpha");
    const size_t needed = !output.source.icc.empty()      ? v5_header
                          : native.has_masks && has_alpha ? v4_header
                                                          : info_header;
    const size_t had = native.header.size();
    native.header.resize(std::max(had, needed));
    if (had < v4_header && needed >= v4_header) set_field(native.header, 56, srgb_space);
    return native;
}

Document read_bmp(ByteView file, const ReadOptions& options) {
    const size_t header_size = field(file, file_header);
    const bool os2 = header_size == os2_header;
    if (!os2 && (header_size < info_header || header_size > v5_header))
        fail("a BMP header of {} bytes is not supported", header_size);
    const ByteView header = slice(file, file_header, header_size);
    const auto signed_height = static_cast<int32_t>(os2 ? field(header, 6, 2) : field(header, 8));
    const int width = claimed_side(field(header, 4, os2 ? 2 : 4)),
              height = claimed_side(std::abs(int64_t{signed_height}));
    const int bits = static_cast<int>(field(header, os2 ? 10 : 14, 2));
    const uint32_t compression = os2 ? plain : field(header, 16);
    const bool runs = (compression == runs8 && bits == 8) || (compression == runs4 && bits == 4);
    const bool masks = (compression == fields || compression == alpha_fields) && bits > 8;
    if (compression != plain && !runs && !masks)
        fail("BMP compression {} at {} bits is not supported", compression, bits);
    if (bits != 24 && (bits > 32 || !std::has_single_bit(static_cast<unsigned>(bits))))
        fail("BMP with {} bits to a texel is not supported", bits);

    BmpNative native{bgr8, masks, signed_height < 0, os2 ? Bytes{} : Bytes(header.begin(), header.end())};
    Image image = options.allocate({width, height, 1});
    const size_t start = field(file, 10), size = row_size(width, bits);
    if (start < file_header + header_size) fail("damaged BMP: its texels start inside its header");
    const ByteView words = slice(file, start, runs ? file.size() - start : size * height);
    if (bits > 8) {
        native.packing = packing_of(file, header_size, bits, compression, words);
        image = options.allocate(native.packing.layout(width, height));
        if (image.depth != Depth::u8 || image.colors != 3)
            fail("BMP with channels of over 8 bits, or without colour, is not supported");
    }
    if (runs) expand_runs(words, bits, image);
    for (int row = 0; row < height && !runs; ++row) {
        const int y = native.top_down ? row : height - 1 - row;
        const ByteView stored = words.subspan(row * size, size);
        bits > 8 ? unpack_row(native.packing, stored, image, y)
                 : unpack_indices(stored, bits, {image.row(y), image.row_bytes()});
    }
    Document document =
        bits > 8 ? Document(std::move(image))
                 : indexed_document({palette_colors(file, header_size, bits), std::move(image), bits}, false, options);
    if (header_size == v5_header && field(header, 56) == embedded_profile) {
        append(document.icc, slice(file, file_header + field(header, 112), field(header, 116)));
    }
    if (header_size == v5_header && field(header, 56) == linked_profile) {
        set_field(native.header, 56, srgb_space);
        document.notes.emplace_back("its link to a colour profile in another file is left out");
    }
    document.parts[0].native = std::move(native);
    return document;
}

void write_bmp(const Output& output, Sink& file) {
    const BmpNative native = storage_for(output);
    const Palette* palette = output.palette();
    const RowSource source = stored_rows(output);
    const Bytes& icc = output.source.icc;
    const int bits = !palette ? 8 * native.packing.bytes : palette->bits == 2 ? 4 : palette->bits;
    const size_t size = row_size(source.layout.width, bits), data_size = size * source.layout.height;

    Bytes header{'B', 'M'};
    header.resize(file_header);
    append(header, native.header);
    if (native.has_masks) {
        header.resize(std::max<size_t>(header.size(), 66));
        for (size_t i = 0; i < 4 && 58 + 4 * i <= header.size(); ++i)
            set_field(header, 54 + 4 * i, native.packing.masks[i]);
    }
    if (palette) {
        for (const Rgba& color : palette->colors) append(header, Rgba{color[2], color[1], color[0], 0});
    }
    const size_t total = header.size() + data_size + icc.size();
    if (total > UINT32_MAX)
        fail("{}×{} is too large for BMP, which holds 4 GB", source.layout.width, source.layout.height);
    const std::span info = std::span(header).subspan(file_header);
    set_field(header, 2, total);
    set_field(header, 10, header.size());
    set_field(info, 0, native.header.size());
    set_field(info, 4, source.layout.width);
    set_field(info, 8, native.top_down ? -source.layout.height : source.layout.height);
    set_field(info, 12, 1, 2);
    set_field(info, 14, bits, 2);
    set_field(info, 16, native.has_masks ? fields : plain);
    set_field(info, 20, data_size);
    set_field(info, 32, palette ? palette->colors.size() : 0, 8);
    if (native.header.size() == v5_header) {
        if (!icc.empty()) set_field(info, 56, embedded_profile);
        set_field(info, 112, icc.empty() ? 0 : info.size() + data_size);
        set_field(info, 116, icc.size());
    }
    file.write(header);
    for_each_band(source, native.top_down ? RowOrder::top_down : RowOrder::bottom_up, [&](const Image& band, int) {
        Bytes data(size * band.height);
        for (int y = 0; y < band.height; ++y) {
            uint8_t* row = &data[(native.top_down ? y : band.height - 1 - y) * size];
            palette ? pack_indices({band.row(y), band.row_bytes()}, bits, row)
                    : pack_row(native.packing, band, y, row, bits == 32 ? ~0U : 0);
        }
        return [&file, bytes = std::move(data)] { file.write(bytes); };
    });
    file.write(icc);
}

}  // namespace

extern const Coder bmp_coder{from_bytes<read_bmp>, write_bmp};

}  // namespace texup
