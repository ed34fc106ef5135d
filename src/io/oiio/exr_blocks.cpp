// OpenEXR compresses with zlib, which takes longer than the network. Here each band is compressed where it is made.
#include <numeric>

#include "io/bytes.hpp"
#include "io/deflate.hpp"
#include "io/oiio/module.hpp"
#include "network/wide.hpp"

namespace texup {
namespace {

// A block holds each row's channels one after another. Its even bytes go before its odd ones, and each is stored less
// the one before.
Bytes zip_block(const Image& band, int top, int count, std::span<const int> order) {
    const size_t line = band.width * bytes_per_value(band.depth), whole = band.row_bytes() * count;
    Bytes row(band.row_bytes()), plain;
    plain.reserve(whole);
    for (int y = top; y < top + count; ++y) {
        split_row(band, y, row.data());
        for (const int channel : order) append(plain, ByteView(row).subspan(channel * line, line));
    }
    UnsetVector<uint8_t> steps(whole);
    with_wide_code([&] {
        const uint8_t* __restrict from = plain.data();
        uint8_t* __restrict to = steps.data();
        const size_t half = whole / 2;
        for (size_t i = 1; i < half; ++i) {
            to[i] = from[2 * i] - from[2 * i - 2] + 128;
            to[half + i] = from[2 * i + 1] - from[2 * i - 1] + 128;
        }
        to[0] = from[0];
        to[half] = from[1] - from[2 * half - 2] + 128;
    });
    Bytes packed = deflated(steps, Deflate::zlib);
    return packed.size() < whole ? packed : plain;
}

}  // namespace

int exr_block_rows(const OIIO::ImageSpec& spec) {
    const std::string method = spec.get_string_attribute("compression");
    const bool is_plain = spec.tile_width == 0 && spec.channelformats.empty() && spec.format.is_floating_point();
    return !is_plain ? 0 : method.starts_with("zips") ? 1 : method.starts_with("zip") ? 16 : 0;
}

void write_exr_blocks(const RowSource& source, const OIIO::ImageSpec& spec, std::span<const int> order,
                      ByteView empty_file, Sink& file) {
    const int rows = exr_block_rows(spec);
    Bytes starts(sizeof(uint64_t) * ((spec.height + rows - 1) / rows));
    std::vector<int> by_name(order.size());
    std::iota(by_name.begin(), by_name.end(), 0);
    std::ranges::sort(by_name, {}, [&](int channel) { return spec.channelnames[channel]; });
    for (int& channel : by_name) channel = order[channel];
    file.write(empty_file);
    uint64_t end = empty_file.size();
    for_each_band(source, RowOrder::top_down, [&](const Image& band, int first) {
        std::vector<Bytes> blocks;
        for (int y = 0; y < band.height; y += rows)
            blocks.push_back(zip_block(band, y, std::min(rows, band.height - y), by_name));
        return [&, first, all = std::move(blocks)] {
            for (int y = first; const Bytes& block : all) {
                std::array<uint8_t, 8> header{};
                set_field(header, 0, spec.y + y);
                set_field(header, 4, block.size());
                set_field(starts, sizeof(end) * (y / rows), end, sizeof(end));
                file.write(header);
                file.write(block);
                end += header.size() + block.size();
                y += rows;
            }
        };
    });
    file.stream().seekp(static_cast<std::streamoff>(empty_file.size() - starts.size()));
    file.write(starts);
}

}  // namespace texup
