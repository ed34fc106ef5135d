// libpng compresses on one thread, which takes longer than the network. Here each band is compressed where it is made.
// Its deflate blocks end on a byte boundary, so the bands join into one ordinary stream.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/deflate.hpp"
#include "io/exif.hpp"
#include "io/packing.hpp"
#include "io/palette.hpp"
#include "io/png.hpp"
#include "network/wide.hpp"

namespace texup {
namespace {

void append_big_endian(Bytes& bytes, size_t value) {
    bytes.resize(bytes.size() + 4);
    set_big_field(bytes, bytes.size() - 4, value);
}

Bytes chunk(std::string_view type, ByteView data) {
    Bytes bytes;
    bytes.reserve(data.size() + 12);
    append_big_endian(bytes, data.size());
    append(bytes, bytes_of(type));
    append(bytes, data);
    append_big_endian(bytes, crc32_gzip_refl(0, &bytes[4], bytes.size() - 4));
    return bytes;
}

enum class Predictor : uint8_t { none, left, up, average, paeth };

// `row` and `above` have `step` zeros before them.
void predict(Predictor predictor, const uint8_t* row, const uint8_t* above, ptrdiff_t step,
             std::span<uint8_t> residuals) {
    const auto subtract = [=](auto guess) {
        uint8_t* __restrict out = residuals.data();
        for (ptrdiff_t i = 0; i < std::ssize(residuals); ++i)
            out[i] = row[i] - guess(row[i - step], above[i], above[i - step]);
    };
    using Short = int16_t;  // twice as many to a vector as int
    switch (predictor) {
        case Predictor::none: return subtract([](Short, Short, Short) { return 0; });
        case Predictor::left: return subtract([](Short left, Short, Short) { return left; });
        case Predictor::up: return subtract([](Short, Short up, Short) { return up; });
        case Predictor::average: return subtract([](Short left, Short up, Short) { return (left + up) >> 1; });
        case Predictor::paeth: break;
    }
    subtract([](Short left, Short up, Short corner) {
        const auto size = [](int value) { return std::max(static_cast<Short>(value), static_cast<Short>(-value)); };
        const Short from_left = size(up - corner), from_up = size(left - corner),
                    from_corner = size(left + up - 2 * corner);
        const Short other = from_up <= from_corner ? up : corner;
        return from_left <= std::min(from_up, from_corner) ? left : other;
    });
}

// The band's rows as PNG stores them before compression. `index_bits` is 0 for direct colour.
Bytes filtered(const Image& band, int index_bits, Predictor chosen) {
    const size_t size = index_bits ? (static_cast<size_t>(band.width) * index_bits + 7) / 8 : band.row_bytes();
    const auto step = static_cast<ptrdiff_t>(band.texel_bytes());
    Bytes result((size + 1) * band.height), row(step + size), above = row;
    for (int y = 0; y < band.height; ++y, row.swap(above)) {
        uint8_t* const stored = &row[step];
        if (index_bits) {
            pack_indices({band.row(y), band.row_bytes()}, index_bits, stored);
        } else {
            std::copy_n(band.row(y), size, stored);
            for (size_t i = 0; band.depth == Depth::u16 && i < size; i += 2) std::swap(stored[i], stored[i + 1]);
        }
        const std::span residuals(&result[y * (size + 1) + 1], size);
        // The row above a band is not at hand.
        const Predictor predictor = y == 0 ? std::min(chosen, Predictor::left) : chosen;
        result[y * (size + 1)] = static_cast<uint8_t>(predictor);
        with_wide_code([&] { predict(predictor, stored, &above[step], step, residuals); });
    }
    return result;
}

struct PngMethod {
    Predictor predictor = Predictor::none;
    bool seeks_repeats = true;

    Bytes compressed(ByteView rows, bool is_last) const {
        return seeks_repeats ? deflated(rows, is_last ? Deflate::last : Deflate::part) : huffman_coded(rows, is_last);
    }
};

// By trial on a few rows. The usual guess, the least sum of residuals, misses repeats and costs 4% in size.
PngMethod best_method(const Image& band) {
    // In fewer bytes, a code's own table costs more than it saves.
    constexpr size_t least_for_huffman = 1 << 16;
    const Image rows = cropped(band, {0, band.height / 2, band.width, std::min((band.height + 1) / 2, 5)});
    PngMethod best;
    size_t least = SIZE_MAX;
    const auto attempt = [&](PngMethod method) {
        const size_t size = method.compressed(filtered(rows, 0, method.predictor), true).size();
        if (size < least) std::tie(least, best) = std::pair(size, method);
    };
    for (const Predictor predictor : {Predictor::average, Predictor::paeth, Predictor::up}) attempt({predictor});
    if (band.bytes.size() < least_for_huffman) return best;
    for (const Predictor predictor : {Predictor::average, Predictor::paeth}) attempt({predictor, false});
    return best;
}

void write_header(const Output& output, Sink& file) {
    const Layout& layout = output.parts[0].texels.layout;
    const Palette* palette = output.palette();
    Bytes header;
    append_big_endian(header, layout.width);
    append_big_endian(header, layout.height);
    header.push_back(palette ? palette->bits : layout.depth == Depth::u16 ? 16 : 8);
    header.push_back(palette ? 3 : (layout.colors == 3 ? 2 : 0) + (layout.has_alpha ? 4 : 0));
    header.resize(13);
    file.write(bytes_of("\x89PNG\r\n\x1a\n"));
    file.write(chunk("IHDR", header));
}

// A sprite's offset grows with the picture, and the physical size of a texel shrinks.
Bytes rescaled_chunk(const PngChunk& kept, std::array<double, 2> zoom) {
    const ByteView data = kept.data;
    Bytes result;
    if ((kept.type == "grAb" && data.size() == 8) || (kept.type == "oFFs" && data.size() == 9 && data[8] == 0)) {
        for (size_t axis = 0; axis < 2; ++axis)
            append_big_endian(result, std::llround(static_cast<int32_t>(big_field(data, 4 * axis)) * zoom[axis]));
        append(result, data.subspan(8));
    } else if (const size_t second = text_of(data).find('\0', 1) + 1; kept.type == "sCAL" && second > 0) {
        const auto size = [&](size_t at, size_t axis) {
            return std::strtod(std::string(text_of(data).substr(at)).c_str(), nullptr) / zoom[axis];
        };
        append(result, bytes_of(fmt::format("{}{}{}{}", text_of(data)[0], size(1, 0), '\0', size(second, 1))));
    } else {
        return kept.data;
    }
    return result;
}

void write_tags(const Output& output, Sink& file) {
    const Document& source = output.source;
    if (const auto* native = output.native<PngNative>()) {
        for (const PngChunk& kept : native->chunks) file.write(chunk(kept.type, rescaled_chunk(kept, output.zoom())));
    } else if (!source.icc.empty()) {
        uLongf size = compressBound(source.icc.size());
        Bytes data{'I', 'C', 'C', 0, 0};
        data.resize(5 + size);
        if (compress(&data[5], &size, source.icc.data(), source.icc.size()) != Z_OK) throw std::bad_alloc();
        file.write(chunk("iCCP", ByteView(data).first(5 + size)));
    } else if (source.parts[0].hints.srgb.value_or(false)) {
        file.write(chunk("sRGB", Bytes{0}));
    }
    if (source.orientation != 1) file.write(chunk("eXIf", exif_with(source.orientation)));
}

void write_palette(const Palette& palette, bool has_alpha, Sink& file) {
    Bytes colors, alphas;
    for (const Rgba& color : palette.colors) {
        append(colors, ByteView(color).first(3));
        alphas.push_back(color[3]);
    }
    while (alphas.size() > 1 && alphas.back() == 255) alphas.pop_back();
    file.write(chunk("PLTE", colors));
    if (has_alpha) file.write(chunk("tRNS", alphas));
}

}  // namespace

void write_png(const Output& output, Sink& file) {
    write_header(output, file);
    write_tags(output, file);
    const Palette* palette = output.palette();
    if (palette) write_palette(*palette, output.parts[0].texels.layout.has_alpha, file);
    const RowSource source = stored_rows(output);
    uLong checksum = 1;
    for_each_band(source, RowOrder::top_down, [&](const Image& band, int first) {
        const PngMethod method = palette ? PngMethod{} : best_method(band);
        Bytes rows = filtered(band, palette ? palette->bits : 0, method.predictor);
        Bytes data = method.compressed(rows, first + band.height == source.layout.height);
        if (first == 0) data.insert(data.begin(), {0x78, 0x01});
        return
            [&, bytes = chunk("IDAT", data), sum = isal_adler32(1, rows.data(), rows.size()), size = std::ssize(rows)] {
                checksum = adler32_combine(checksum, sum, size);
                file.write(bytes);
            };
    });
    Bytes trailer;
    append_big_endian(trailer, checksum);
    file.write(chunk("IDAT", trailer));
    file.write(chunk("IEND", {}));
}

}  // namespace texup
