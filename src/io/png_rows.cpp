// No tile can start before the whole picture is known, so decoding holds up the other threads. For the usual layouts,
// this takes a third of libpng's time, and two threads share it.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstring>
#include <exception>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"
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

class Inflater {
public:
    explicit Inflater(ChunkReader& chunks) : chunks_(chunks) {
        isal_inflate_init(state_.get());
        state_->crc_flag = ISAL_ZLIB;
    }

    void fill(uint8_t* bytes, size_t count) {
        state_->next_out = bytes;
        state_->avail_out = static_cast<uint32_t>(count);
        for (int status = isal_inflate(state_.get()); state_->avail_out > 0; status = isal_inflate(state_.get())) {
            if (status < 0 || state_->block_state == ISAL_BLOCK_FINISH)
                fail("damaged PNG: its texels cannot be unpacked");
            if (state_->avail_in > 0) continue;
            while (chunks_.left() == 0 && chunks_.type() == "IDAT") chunks_.next();
            if (chunks_.type() != "IDAT") fail("damaged PNG: not enough image data");
            const ByteView piece = chunks_.piece();
            state_->next_in = const_cast<uint8_t*>(piece.data());
            state_->avail_in = static_cast<uint32_t>(piece.size());
        }
    }

private:
    ChunkReader& chunks_;
    std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
};

// Both halves of the work go from row to row, but one thread can unpack a band while another finishes the one before.
void unpack_rows(ChunkReader& chunks, Image& image) {
    constexpr size_t band_bytes = 1 << 18;
    const size_t size = image.row_bytes();
    const int rows = static_cast<int>(band_bytes / size + 1);
    Inflater inflater(chunks);
    std::vector<std::unique_ptr<uint8_t[]>> bands((image.height + rows - 1) / rows);
    const auto rows_in = [&](int band) { return std::min(rows, image.height - band * rows); };
    Bytes row(size + widest_texel), above = row;
    const auto finish = [&](int band) {
        const std::unique_ptr bytes = std::move(bands[band]);
        for (int i = 0; i < rows_in(band); ++i, row.swap(above)) {
            const uint8_t* line = &bytes[i * (1 + size)];
            with_wide_code(
                [&] { add_predictions(line[0], line + 1, above.data(), row.data(), size, image.texel_bytes()); });
            uint8_t* texels = std::copy_n(row.data(), size, image.row(band * rows + i)) - size;
            for (size_t k = 0; image.depth == Depth::u16 && k < size; k += 2) std::swap(texels[k], texels[k + 1]);
        }
    };
    std::mutex mutex;
    int unpacked = 0;
    std::exception_ptr failure;
    parallel_in_order(static_cast<int>(bands.size()), [&](int band) -> std::function<void()> {
        // Each call unpacks the next band, whichever that is.
        const std::lock_guard lock(mutex);
        if (failure) std::rethrow_exception(failure);
        const size_t count = rows_in(unpacked) * (1 + size);
        bands[unpacked] = std::make_unique_for_overwrite<uint8_t[]>(count + widest_texel);
        try {
            inflater.fill(bands[unpacked].get(), count);
        } catch (...) {
            failure = std::current_exception();
            throw;
        }
        ++unpacked;
        return [&finish, band] { finish(band); };
    });
}

}  // namespace

std::vector<PngChunk> read_plain_png_rows(std::istream& stream, Image& image) {
    ChunkReader chunks(stream);
    unpack_rows(chunks, image);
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
