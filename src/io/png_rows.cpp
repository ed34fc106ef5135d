// No tile can start before the whole picture is known, so decoding holds up every thread. For the usual layouts, this
// takes a third of libpng's time.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstring>

#include "base/context.hpp"
#include "base/error.hpp"
#include "io/bytes.hpp"
#include "io/png.hpp"
#include "network/wide.hpp"

namespace texup {
namespace {

constexpr size_t widest_texel = 8;

// Reads a file's chunks in pieces, and checks each.
class ChunkReader {
public:
    explicit ChunkReader(std::istream& stream) : stream_(stream) { start(); }

    const std::string& type() const { return type_; }
    size_t left() const { return left_; }

    ByteView piece() {
        const ByteView bytes = read(std::min(left_, buffer_.size()));
        left_ -= bytes.size();
        sum_ = crc32_gzip_refl(sum_, bytes.data(), bytes.size());
        return bytes;
    }

    // False if the chunk that ends is damaged. Viewers pass over one that the picture does not need.
    bool next() {
        while (left_ > 0) piece();
        const bool is_whole = big_field(read(4), 0) == sum_;
        if (!is_whole && type_ == "IDAT") fail("damaged PNG: IDAT: CRC error");
        if (type_ != "IEND") start();
        return is_whole;
    }

private:
    ByteView read(size_t count) {
        if (!stream_.read(reinterpret_cast<char*>(buffer_.data()), static_cast<std::streamsize>(count)))
            fail("the file is cut short");
        return {buffer_.data(), count};
    }

    void start() {
        const ByteView header = read(8);
        left_ = big_field(header, 0);
        type_ = text_of(header.last(4));
        sum_ = crc32_gzip_refl(0, &header[4], 4);
    }

    std::istream& stream_;
    ZeroedBytes buffer_ = ZeroedBytes(1 << 15);
    std::string type_;
    size_t left_ = 0;
    uint32_t sum_ = 0;
};

// A texel at a time, in one vector. What spills over is replaced by the next. All three rows have room for that.
void add_predictions(int predictor, const uint8_t* residuals, const uint8_t* above, uint8_t* row, size_t size,
                     size_t step) {
    using Narrow = uint8_t __attribute__((vector_size(widest_texel)));
    using Wide = int16_t __attribute__((vector_size(2 * widest_texel)));
    const auto add = [=](size_t stride, auto guess) {
        Wide left{}, corner{};
        for (size_t i = 0; i < size; i += stride) {
            Narrow own, upper;
            std::memcpy(&own, residuals + i, sizeof(own));
            std::memcpy(&upper, above + i, sizeof(upper));
            const Wide up = __builtin_convertvector(upper, Wide);
            left = (__builtin_convertvector(own, Wide) + guess(left, up, corner)) & 255;
            corner = up;
            own = __builtin_convertvector(left, Narrow);
            std::memcpy(row + i, &own, sizeof(own));
        }
    };
    switch (predictor) {
        case 0: return add(widest_texel, [](Wide, Wide, Wide) { return Wide{}; });
        case 1: return add(step, [](Wide left, Wide, Wide) { return left; });
        case 2: return add(widest_texel, [](Wide, Wide up, Wide) { return up; });
        case 3: return add(step, [](Wide left, Wide up, Wide) { return (left + up) >> 1; });
        case 4: break;
        default: fail("damaged PNG: bad adaptive filter value");
    }
    add(step, [](Wide left, Wide up, Wide corner) {
        const auto size_of = [](Wide value) { return value < 0 ? -value : value; };
        const Wide from_left = size_of(up - corner), from_up = size_of(left - corner),
                   from_corner = size_of(left + up - 2 * corner);
        return from_left > (from_up < from_corner ? from_up : from_corner) ? (from_up > from_corner ? corner : up)
                                                                           : left;
    });
}

}  // namespace

std::vector<PngChunk> read_plain_png_rows(std::istream& stream, Image& image) {
    ChunkReader chunks(stream);
    const auto state = std::make_unique_for_overwrite<inflate_state>();
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_ZLIB;
    const size_t size = image.row_bytes();
    Bytes residuals(1 + size + widest_texel), row(size + widest_texel), above = row;
    for (int y = 0; y < image.height; ++y, row.swap(above)) {
        state->next_out = residuals.data();
        state->avail_out = static_cast<uint32_t>(1 + size);
        for (int status = isal_inflate(state.get()); state->avail_out > 0; status = isal_inflate(state.get())) {
            if (status < 0 || state->block_state == ISAL_BLOCK_FINISH)
                fail("damaged PNG: its texels cannot be unpacked");
            if (state->avail_in > 0) continue;
            while (chunks.left() == 0 && chunks.type() == "IDAT") chunks.next();
            if (chunks.type() != "IDAT") fail("damaged PNG: not enough image data");
            const ByteView piece = chunks.piece();
            state->next_in = const_cast<uint8_t*>(piece.data());
            state->avail_in = static_cast<uint32_t>(piece.size());
        }
        with_wide_code(
            [&] { add_predictions(residuals[0], &residuals[1], above.data(), row.data(), size, image.texel_bytes()); });
        uint8_t* texels = std::copy_n(row.data(), size, image.row(y)) - size;
        for (size_t i = 0; image.depth == Depth::u16 && i < size; i += 2) std::swap(texels[i], texels[i + 1]);
        check_stop();
    }
    constexpr size_t largest_chunk = 8'000'000;  // libpng's limit
    std::vector<PngChunk> later;
    while (chunks.type() != "IEND") {
        PngChunk chunk{chunks.type(), {}};
        const bool is_wanted = chunk.type != "IDAT" && chunks.left() <= largest_chunk;
        while (is_wanted && chunks.left() > 0) append(chunk.data, chunks.piece());
        if (chunks.next() && is_wanted) later.push_back(std::move(chunk));
    }
    chunks.next();
    return later;
}

}  // namespace texup
