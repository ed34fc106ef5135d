#pragma once

#include <OpenImageIO/imageio.h>

#include "io/oiio.hpp"

namespace texup {

// A field of a GeoTIFF.
struct GeoTag {
    uint32_t tag, count;
    int type;  // libtiff's
    Bytes values;
};

struct OiioNative {
    OIIO::ImageSpec spec;
    std::vector<int> order;      // channel i of the image is channel order[i] of the file
    Bytes exact{};               // the top level as it is stored, if it has values that a float cannot hold
    std::string header_lines{};  // of a Radiance file
    std::vector<GeoTag> geo_tags{};
};

Document read_with_oiio(ByteView file, const ReadOptions& options);
void write_with_oiio(const Output& output, Sink& file);

std::vector<PassHeader> read_pass_headers_with_oiio(const Path& path);
Image read_passes_with_oiio(const Path& path, int part, std::span<const int> channels);
void write_passes_with_oiio(const Image& image, const PassHeader& header, Sink& file);

inline bool is_wider_than_float(const OIIO::TypeDesc& type) { return type.size() >= 4 && type != OIIO::TypeFloat; }

inline bool is_exr(Format format) { return format->plugin == "openexr"; }
inline bool is_tiff(Format format) { return format->plugin == "tiff"; }

// Scales the windows of a picture that becomes `size`.
void resize_windows(OIIO::ImageSpec& spec, Size size);

OIIO::TypeDesc type_of(Depth depth);

// OpenImageIO's messages run over several lines, and repeat.
std::string first_line(const std::string& message);

// OpenImageIO neither gives a TIFF's palette, nor writes one, nor notices all damage. These use libtiff.
size_t count_whole_tiff_directories(ByteView file);

struct TiffPage {
    bool white_is_zero = false;
    std::vector<GeoTag> geo_tags;
    std::optional<double> no_data;
};

// Fails for a colour space that cannot be read.
TiffPage read_tiff_page(ByteView file, int page);

// Adds the source's to a finished file, moved to match its size.
void write_geo_tags(const Output& output, const Path& file);

std::optional<Palette> read_tiff_palette(ByteView file, int page, const Image& colors);
void write_indexed_tiff(const Output& output, Sink& file);

// Whether write_tiff_strips() can write it.
bool has_usual_strips(const OIIO::ImageSpec& spec);

// `file` is what OpenImageIO writes of a TIFF with no rows. Its channel i is the source's order[i].
void write_tiff_strips(const RowSource& source, std::span<const int> order, const Path& file);

// The rows in each block of an EXR that write_exr_blocks() can write, or else 0.
int exr_block_rows(const OIIO::ImageSpec& spec);

// `empty_file` is what OpenEXR writes of a file with no rows: its header, and an empty table of blocks. The spec's
// channel i is the source's order[i].
void write_exr_blocks(const RowSource& source, const OIIO::ImageSpec& spec, std::span<const int> order,
                      ByteView empty_file, Sink& file);

}  // namespace texup
