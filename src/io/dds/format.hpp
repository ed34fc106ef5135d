#pragma once

#include "blocks/blocks.hpp"
#include "io/output.hpp"
#include "io/packing.hpp"

namespace texup {

// `packed` texels are bit fields; `plain` ones are whole 16- or 32-bit values in channel order. `pairs` share
// their colour between two texels.
enum class DdsCodec { packed, plain, palette, pairs, r11g11b10, rgb9e5, bc1, bc2, bc3, bc4, bc5, bc6h, bc7 };

struct DdsFormat {
    std::string name;
    DdsCodec codec = DdsCodec::packed;
    uint32_t dxgi = 0, dxgi_srgb = 0, dxgi_typeless = 0;
    std::vector<uint32_t> four_ccs{};  // in a legacy header; the first is the one to write
    bool is_signed = false;
    Packing packing{};
    int channels = 0;  // of `plain` texels
    Depth depth = Depth::u8;
    std::string_view order{};  // of a pair's four bytes: Y or G is each texel's own
    Bytes palette{};           // 256 times RGBA

    // The rest become a layout that holds any colour.
    bool is_writable() const { return codec != DdsCodec::palette && codec != DdsCodec::pairs; }

    bool has_blocks() const { return codec >= DdsCodec::bc1; }
    BlockCodec blocks() const {
        return static_cast<BlockCodec>(static_cast<int>(codec) - static_cast<int>(DdsCodec::bc1));
    }

    // Of a row of texels, or of blocks.
    size_t row_bytes(int width) const;
    size_t level_bytes(int width, int height) const {
        return row_bytes(width) * (has_blocks() ? (height + 3) / 4 : height);
    }

    // As decoded. Two stored colours get a blue as well, and signed integers are offset so that zero is mid-grey.
    Layout layout(int width, int height) const;
    int stored_colors() const;
};

const std::vector<DdsFormat>& dds_formats();

// A format by the name that --dds-format takes. An ending of "-srgb" or "-linear" sets the sRGB flag.
struct DdsChoice {
    DdsFormat format;
    std::optional<bool> srgb;
};
DdsChoice parse_dds_choice(std::string name);

struct DdsNative {
    DdsFormat format;
    Bytes header;               // all that comes before the texels
    std::vector<Bytes> levels;  // as stored, if the file has mips or blocks
};

// The one asked for, or the source's, or else an uncompressed one that holds the source.
DdsFormat output_dds_format(const Document& source, const WriteOptions& options);

}  // namespace texup
