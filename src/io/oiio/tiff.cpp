#include <tiffio.h>
#include <zlib.h>

#include "io/bytes.hpp"
#include "io/oiio/tiff_file.hpp"
#include "io/packing.hpp"
#include "io/palette.hpp"

namespace texup {
namespace {

struct MemoryTiff {
    ByteView bytes;
    toff_t position = 0;
    bool jpeg_complained = false;
    Tiff tiff{nullptr, TIFFClose};

    explicit MemoryTiff(ByteView file) : bytes(file) {
        const auto listen = [](TIFF*, void* self, const char* module, const char*, va_list) {
            static_cast<MemoryTiff*>(self)->jpeg_complained |= module && std::string_view(module) == "JPEGLib";
            return 1;
        };
        tiff.reset(TIFFClientOpenExt(
            "tiff", "r", this, read, read, seek, [](thandle_t) { return 0; },
            [](thandle_t self) -> toff_t { return static_cast<MemoryTiff*>(self)->bytes.size(); }, nullptr, nullptr,
            reporting_to(listen, this).get()));
        if (!tiff) fail("the TIFF file is cut short or damaged");
    }

    static tmsize_t read(thandle_t handle, void* data, tmsize_t size) {
        auto& self = *static_cast<MemoryTiff*>(handle);
        const ByteView rest = self.bytes.subspan(std::min<size_t>(self.position, self.bytes.size()));
        size = std::min(size, std::ssize(rest));
        std::copy_n(rest.begin(), size, static_cast<uint8_t*>(data));
        self.position += size;
        return size;
    }

    static toff_t seek(thandle_t handle, toff_t offset, int from) {
        auto& self = *static_cast<MemoryTiff*>(handle);
        return self.position = offset + (from == SEEK_CUR ? self.position : from == SEEK_END ? self.bytes.size() : 0);
    }
};

constexpr uint32_t pixel_scale = 33550, tie_points = 33922, transformation = 34264, geo_keys = 34735,
                   geo_numbers = 34736, geo_texts = 34737, gdal_metadata = 42112, gdal_no_data = 42113;

// Whether coordinates count from the first texel's centre, and not from its corner.
bool texels_are_points(std::span<const GeoTag> tags) {
    constexpr uint32_t raster_type = 1025, pixel_is_point = 2;
    for (const GeoTag& keys : tags) {
        for (size_t at = 8; keys.tag == geo_keys && at + 8 <= keys.values.size(); at += 8) {
            if (field(keys.values, at, 2) == raster_type) return field(keys.values, at + 6, 2) == pixel_is_point;
        }
    }
    return false;
}

void move_to_match(std::span<double> values, uint32_t tag, std::array<double, 2> zoom, bool from_centres) {
    for (size_t axis = 0; axis < 2; ++axis) {
        const double shift = from_centres ? (zoom[axis] - 1) / 2 : 0;  // of the first texel, in new texels
        if (tag == pixel_scale && axis < values.size()) values[axis] /= zoom[axis];
        for (size_t i = axis; tag == tie_points && i < values.size(); i += 6)
            values[i] = values[i] * zoom[axis] + shift;
        for (size_t row = 0; tag == transformation && row + 4 <= values.size(); row += 4)
            values[row + 3] -= (values[row + axis] /= zoom[axis]) * shift;
    }
}

}  // namespace

size_t count_whole_tiff_directories(ByteView file) {
    MemoryTiff source(file);
    TIFF* tiff = source.tiff.get();
    for (size_t count = 1;; ++count) {
        const uint32_t pieces = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
        ZeroedBytes piece(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff));
        uint16_t compression = 0;
        TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
        const auto decode = TIFFIsTiled(tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        for (uint32_t i = 0; i < pieces; ++i) {
            if (TIFFGetStrileOffset(tiff, i) + TIFFGetStrileByteCount(tiff, i) > file.size())
                fail("the file is cut short");
            // libtiff stops when it has its bytes, before deflate's checksum.
            uLongf size = piece.size();
            const bool whole = compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE
                                   ? uncompress(piece.data(), &size, file.data() + TIFFGetStrileOffset(tiff, i),
                                                TIFFGetStrileByteCount(tiff, i)) == Z_OK
                                   : decode(tiff, i, piece.data(), std::ssize(piece)) >= 0;
            if (!whole || source.jpeg_complained) fail("the TIFF file is damaged");
        }
        if (TIFFLastDirectory(tiff)) return count;
        if (!TIFFReadDirectory(tiff)) fail("the TIFF file is cut short or damaged");
    }
}

TiffPage read_tiff_page(ByteView file, int page) {
    MemoryTiff source(file);
    TIFF* tiff = source.tiff.get();
    uint16_t photometric = PHOTOMETRIC_MINISBLACK, samples = 1, inks = INKSET_CMYK;
    if (!TIFFSetDirectory(tiff, page)) fail("the TIFF file is cut short or damaged");
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    TIFFGetField(tiff, TIFFTAG_INKSET, &inks);
    if (photometric >= PHOTOMETRIC_CIELAB && photometric <= PHOTOMETRIC_ITULAB)
        fail("Lab TIFF is not supported; save it as RGB");
    if (photometric == PHOTOMETRIC_SEPARATED && (samples != 4 || inks != INKSET_CMYK))
        fail("CMYK TIFF with alpha or other inks is not supported; save it as RGB");
    if (photometric == PHOTOMETRIC_CFA) fail("a camera's raw TIFF is not supported");
    TiffPage found{photometric == PHOTOMETRIC_MINISWHITE, {}, {}};
    for (const uint32_t tag :
         {pixel_scale, tie_points, transformation, geo_keys, geo_numbers, geo_texts, gdal_metadata, gdal_no_data}) {
        const TIFFField* field = TIFFFindField(tiff, tag, TIFF_ANY);
        uint32_t count = 0;
        const uint8_t* values = nullptr;
        if (!field || !TIFFFieldPassCount(field) || TIFFFieldReadCount(field) != TIFF_VARIABLE2 ||
            !TIFFGetField(tiff, tag, &count, &values))
            continue;
        const TIFFDataType type = TIFFFieldDataType(field);
        found.geo_tags.push_back({tag, count, type, {values, values + size_t{count} * TIFFDataWidth(type)}});
        if (tag == gdal_no_data) found.no_data = std::strtod(std::string(values, values + count).c_str(), nullptr);
    }
    return found;
}

void write_geo_tags(const Output& output, const Path& file) {
    const Tiff owner = opened_to_write(file, "r+");
    const std::vector<GeoTag>& tags = output.native<OiioNative>()->geo_tags;
    bool written = true;
    for (GeoTag tag : tags) {
        if (tag.type == TIFF_DOUBLE)
            move_to_match({reinterpret_cast<double*>(tag.values.data()), tag.count}, tag.tag, output.zoom(),
                          texels_are_points(tags));
        const TIFFFieldInfo field{
            tag.tag, TIFF_VARIABLE2,          TIFF_VARIABLE2, static_cast<TIFFDataType>(tag.type), FIELD_CUSTOM, 1,
            1,       const_cast<char*>("geo")};
        written = written && TIFFMergeFieldInfo(owner.get(), &field, 1) == 0 &&
                  TIFFSetField(owner.get(), tag.tag, tag.count, tag.values.data());
    }
    if (!written || !TIFFRewriteDirectory(owner.get())) fail("cannot write its GeoTIFF tags");
}

std::optional<Palette> read_tiff_palette(ByteView file, int page, const Image& colors) {
    MemoryTiff source(file);
    TIFF* tiff = source.tiff.get();
    std::array<uint16_t*, 3> map{};
    uint16_t bits = 0;
    if (colors.channels != 3 || colors.depth != Depth::u8 || !TIFFSetDirectory(tiff, page) || TIFFIsTiled(tiff) ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, map.data(), &map[1], &map[2]) ||
        !TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bits) || 8 % bits != 0) {
        return std::nullopt;
    }
    Palette palette{std::vector<Rgba>(size_t{1} << bits, {0, 0, 0, 255}), Image(Layout{colors.width, colors.height, 1}),
                    bits};
    for (size_t i = 0; i < palette.colors.size() * 3; ++i) palette.colors[i / 3][i % 3] = map[i % 3][i / 3] >> 8;
    Bytes row(TIFFScanlineSize(tiff));
    for (int y = 0; y < colors.height; ++y) {
        if (TIFFReadScanline(tiff, row.data(), y) < 0) fail("the TIFF file is damaged");
        unpack_indices(row, bits, {palette.indices.row(y), palette.indices.row_bytes()});
    }
    return palette;
}

void write_indexed_tiff(const Output& output, Sink& file) {
    if (output.parts.size() > 1 || output.parts[0].texels.layout.has_alpha)
        fail("an indexed TIFF holds one picture, without alpha");
    const Palette& palette = *output.palette();
    const RowSource source = stored_rows(output);
    file.write_by_name([&](const Path& name) {
        const Tiff owner = opened_to_write(name, "w");
        TIFF* tiff = owner.get();
        const std::initializer_list<std::pair<uint32_t, int>> fields{
            {TIFFTAG_IMAGEWIDTH, source.layout.width},       {TIFFTAG_IMAGELENGTH, source.layout.height},
            {TIFFTAG_BITSPERSAMPLE, palette.bits},           {TIFFTAG_SAMPLESPERPIXEL, 1},
            {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE},      {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
            {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},     {TIFFTAG_ROWSPERSTRIP, band_rows},
            {TIFFTAG_ORIENTATION, output.source.orientation}};
        for (const auto& [tag, value] : fields) TIFFSetField(tiff, tag, value);
        std::array<std::array<uint16_t, 256>, 3> map{};
        for (size_t i = 0; i < palette.colors.size() * 3; ++i) map[i % 3][i / 3] = palette.colors[i / 3][i % 3] * 257;
        TIFFSetField(tiff, TIFFTAG_COLORMAP, map[0].data(), map[1].data(), map[2].data());
        if (const Bytes& icc = output.source.icc; !icc.empty())
            TIFFSetField(tiff, TIFFTAG_ICCPROFILE, static_cast<uint32_t>(icc.size()), icc.data());
        Bytes row(TIFFScanlineSize(tiff));
        for_each_band(source, RowOrder::top_down, [&](Image band, int first) {
            return [&, first, rows = std::move(band)] {
                for (int y = 0; y < rows.height; ++y) {
                    pack_indices({rows.row(y), rows.row_bytes()}, palette.bits, row.data());
                    check_written(TIFFWriteScanline(tiff, row.data(), first + y) >= 0);
                }
            };
        });
        check_written(TIFFFlush(tiff) == 1);
    });
}

}  // namespace texup
