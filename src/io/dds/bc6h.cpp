// BC6H interpolates the bits of half floats, which are close to logarithms, so least squares on them is least relative
// error. This tries the modes whose channels have equal precision.
#include "io/dds/bc6h.hpp"

#include "io/dds/bptc.hpp"
#include "io/dds/line_fit.hpp"

namespace texup {
namespace {

struct HdrMode {
    int code, code_bits;
    int subsets;
    int bits, delta_bits;  // the other endpoints are offsets from the first, unless both are equal
    // The endpoints' bits in the order of the block: channel, endpoint, then the first and last bit in hexadecimal.
    std::string_view layout;
};

constexpr std::array<HdrMode, 8> hdr_modes{{
    {3, 5, 1, 10, 10, "r009 g009 b009 r109 g109 b109"},
    {7, 5, 1, 11, 9, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
    {11, 5, 1, 12, 8, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
    {15, 5, 1, 16, 4, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"},
    {0, 2, 2, 10, 5, "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {14, 5, 2, 9, 5, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {1, 2, 2, 7, 6,
     "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {30, 5, 2, 6, 6,
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
}};

constexpr int largest_half = 0x7bff;

struct HdrEncoding {
    const HdrMode* mode = nullptr;
    int partition = 0;
    std::array<std::array<int, 3>, 4> codes{};
    Lanes indices = Lanes::Zero();
    float error = HUGE_VALF;

    int index_bits() const { return mode->subsets == 1 ? 4 : 3; }
};

// Between a half's bits, negated for a negative value, and an endpoint's code.
struct Scale {
    int bits;  // of the magnitude

    int encode(float value, bool is_signed) const {
        const int code = std::min(
            static_cast<int>(std::abs(value) * static_cast<float>(1 << bits) / (largest_half + 1)), (1 << bits) - 1);
        return value >= 0 ? code : is_signed ? -code : 0;
    }

    float decode(int code) const {
        const int size = std::abs(code);
        const float value = (static_cast<float>(size) + 0.5F) * (largest_half + 1) / static_cast<float>(1 << bits);
        return std::copysign(size == 0 ? 0 : size == (1 << bits) - 1 ? largest_half : value, static_cast<float>(code));
    }
};

HdrEncoding quantised(const Texels& texels, const HdrMode& mode, int shape, const std::array<Segment, 2>& segments,
                      bool is_signed) {
    HdrEncoding encoding{&mode, shape};
    encoding.error = 0;
    const Scale scale{mode.bits - is_signed};
    const int reach = mode.bits == mode.delta_bits ? 1 << 20 : 1 << (mode.delta_bits - 1);
    for (int s = 0; s < mode.subsets; ++s) {
        Segment stored{Point::Zero(), Point::Zero()};
        for (int i = 0; i < 6; ++i) {
            const int end = 2 * s + i / 3, c = i % 3, base = encoding.codes[0][c];
            const int code = scale.encode((i < 3 ? segments[s].from : segments[s].to)[c], is_signed);
            encoding.codes[end][c] = end == 0 ? code : std::clamp(code, base - reach, base + reach - 1);
            (i < 3 ? stored.from : stored.to)[c] = scale.decode(encoding.codes[end][c]);
        }
        const Lanes& mask = subset_mask(mode.subsets, shape, s);
        Lanes indices = nearest_indices(texels, stored, encoding.index_bits());
        float& anchor = indices[partition(mode.subsets, shape).anchors[s]];
        anchor = std::min(anchor, static_cast<float>((1 << (encoding.index_bits() - 1)) - 1));
        const Lanes weights = weights_of(indices, encoding.index_bits());
        for (int c = 0; c < 3; ++c)
            encoding.error +=
                ((stored.from[c] + weights * (stored.to[c] - stored.from[c]) - texels.col(c)).square() * mask).sum();
        encoding.indices += indices * mask;
    }
    return encoding;
}

void try_partition(const Texels& texels, int subsets, int shape, bool is_signed, HdrEncoding& best) {
    const int bits = subsets == 1 ? 4 : 3;
    std::array<Segment, 2> segments;
    for (int s = 0; s < subsets; ++s) {
        Segment& segment = segments[s];
        const Lanes& mask = subset_mask(subsets, shape, s);
        segment = principal_segment(texels, mask);
        for (int round = 0; round < 2; ++round)
            refit(texels, mask, weights_of(nearest_indices(texels, segment, bits), bits), segment);
        // A little past the texels in bits is many times as bright.
        for (Point* end : {&segment.from, &segment.to}) *end = end->min(texels.colwise().maxCoeff().transpose());
        // An anchor's index has no top bit, so its line must start at the nearer end.
        if (nearest_indices(texels, segment, 1)[partition(subsets, shape).anchors[s]] > 0)
            std::swap(segment.from, segment.to);
    }
    for (const HdrMode& mode : hdr_modes) {
        if (mode.subsets != subsets) continue;
        if (const HdrEncoding encoding = quantised(texels, mode, shape, segments, is_signed);
            encoding.error < best.error)
            best = encoding;
    }
}

void write(const HdrEncoding& encoding, uint8_t* data) {
    const HdrMode& mode = *encoding.mode;
    BitWriter bits(data);
    bits.put(mode.code, mode.code_bits);
    for (size_t at = 0; at < mode.layout.size(); at += 5) {
        const auto digit = [&](size_t i) {
            return static_cast<int>(std::string_view("0123456789abcdef").find(mode.layout[at + i]));
        };
        const size_t c = std::string_view("rgb").find(mode.layout[at]);
        const int end = digit(1), first = digit(2), last = digit(3);
        const int value = encoding.codes[end][c] - (end > 0 && mode.bits != mode.delta_bits ? encoding.codes[0][c] : 0);
        for (int i = 0; i <= std::abs(last - first); ++i) bits.put(value >> (first < last ? first + i : first - i), 1);
    }
    bits.put(encoding.partition, mode.subsets == 2 ? 5 : 0);
    const Partition& shape = partition(mode.subsets, encoding.partition);
    for (int texel = 0; texel < 16; ++texel) {
        bits.put(static_cast<int>(encoding.indices[texel]),
                 encoding.index_bits() - (texel == shape.anchors[shape.subsets[texel] - '0']));
    }
}

}  // namespace

void encode_bc6h(const std::array<std::array<uint16_t, 3>, 16>& block, bool is_signed, uint8_t* data) {
    const Texels texels = Texels::NullaryExpr([&](Eigen::Index texel, Eigen::Index c) {
        const int half = c < 3 ? block[texel][c] : 0, size = half & 0x7fff;
        const auto value = static_cast<float>(size > largest_half + 1 ? 0 : std::min(size, largest_half));
        return half == size ? value : is_signed ? -value : 0.0F;
    });
    HdrEncoding best;
    try_partition(texels, 1, 0, is_signed, best);
    Eigen::Array<float, 32, 1> errors = partition_errors(texels, 2).head<32>();
    for (Eigen::Index shape = 0, tries = 4; tries > 0 && errors.minCoeff(&shape) < best.error; --tries) {
        try_partition(texels, 2, static_cast<int>(shape), is_signed, best);
        errors[shape] = HUGE_VALF;
    }
    write(best, data);
}

}  // namespace texup
