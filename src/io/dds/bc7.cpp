// Tries each of BC7's eight modes with the few partitions that promise most, and keeps the least squared error.
#include "io/dds/bc7.hpp"

#include "io/dds/bptc.hpp"
#include "io/dds/line_fit.hpp"

namespace texup {
namespace {

// An extra lowest bit for all of an endpoint's channels.
enum class Parity { none, shared, each };

// How one line is stored. A channel of 0 bits is not on it.
struct Precision {
    std::array<int, 4> bits;
    Parity parity;
    int index_bits;
};

struct Mode {
    int subsets, partition_bits;
    Precision line;
    int alpha_bits = 0, alpha_index_bits = 0;  // of a channel with a line of its own
};

constexpr std::array<Mode, 8> modes{{{3, 4, {{4, 4, 4, 0}, Parity::each, 3}},
                                     {2, 6, {{6, 6, 6, 0}, Parity::shared, 3}},
                                     {3, 6, {{5, 5, 5, 0}, Parity::none, 2}},
                                     {2, 6, {{7, 7, 7, 0}, Parity::each, 2}},
                                     {1, 0, {{5, 5, 5, 0}, Parity::none, 2}, 6, 3},
                                     {1, 0, {{7, 7, 7, 0}, Parity::none, 2}, 8, 2},
                                     {1, 0, {{7, 7, 7, 7}, Parity::each, 4}},
                                     {2, 6, {{5, 5, 5, 5}, Parity::each, 2}}}};

struct Endpoint {
    std::array<int, 4> codes{};
    int parity = 0;
    Point value = Point::Zero();
    float error = 0;
};

struct Line {
    Endpoint from, to;
    Lanes indices;
    int index_bits = 0;
    float error = HUGE_VALF;
};

struct Encoding {
    int mode = 0, partition = 0;
    int rotation = 0;      // the channel, from 1, that changes places with alpha
    bool swapped = false;  // mode 4 gives colour the finer indices
    std::array<Line, 3> lines{};
    float error = HUGE_VALF;
};

// Alpha's 0 and 255 must stay exact, so its error counts far more there.
Endpoint quantised(const Point& wanted, const Precision& precision, int parity) {
    Endpoint end;
    end.parity = parity;
    const int extra = precision.parity == Parity::none ? 0 : 1;
    for (int c = 0; c < 4; ++c) {
        if (precision.bits[c] == 0) continue;
        const int bits = precision.bits[c] + extra;
        const float target = std::clamp(wanted[c], 0.0F, 255.0F);
        const float steps = target * static_cast<float>((1 << bits) - 1) * (1.0F / 255) - static_cast<float>(parity);
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never under -0.5, and lround is a slow call.
        end.codes[c] = std::min(static_cast<int>(steps * (extra ? 0.5F : 1) + 0.5F), (1 << precision.bits[c]) - 1);
        const int high = (end.codes[c] << extra | parity) << (8 - bits);
        end.value[c] = static_cast<float>(high | high >> bits);
        const float miss = end.value[c] - target;
        end.error += miss * miss * (c == 3 && (target < 0.5F || target > 254.5F) ? 100.0F : 1.0F);
    }
    return end;
}

void quantise(const Segment& segment, const Precision& precision, Line& line) {
    line.from = quantised(segment.from, precision, 0);
    line.to = quantised(segment.to, precision, 0);
    if (precision.parity == Parity::none) return;
    const Endpoint from = quantised(segment.from, precision, 1), to = quantised(segment.to, precision, 1);
    const bool shared = precision.parity == Parity::shared,
               both = from.error + to.error < line.from.error + line.to.error;
    if (shared ? both : from.error < line.from.error) line.from = from;
    if (shared ? both : to.error < line.to.error) line.to = to;
}

// `texels` is zero in the channels that are not on the line. `importance` weighs each squared error.
Line fit_line(const Texels& texels, const Lanes& mask, Segment segment, const Precision& precision,
              const Texels& importance, int rounds) {
    Line best, line;
    line.index_bits = precision.index_bits;
    refit(texels, mask, weights_of(nearest_indices(texels, segment, line.index_bits), line.index_bits), segment);
    for (int round = 0; round < rounds; ++round) {
        quantise(segment, precision, line);
        line.indices = nearest_indices(texels, {line.from.value, line.to.value}, line.index_bits);
        const Lanes weights = weights_of(line.indices, line.index_bits);
        Lanes errors = Lanes::Zero();
        for (int c = 0; c < 4; ++c) {
            if (precision.bits[c] == 0) continue;
            // The decoder rounds to a whole number.
            const Lanes decoded =
                (line.from.value[c] + 1.0F / 256 + weights * (line.to.value[c] - line.from.value[c]) + 12582912.0F) -
                12582912.0F;
            errors += (decoded - texels.col(c)).square() * importance.col(c);
        }
        line.error = (errors * mask).sum();
        if (line.error >= best.error) break;
        best = line;
        if (round + 1 == rounds || !refit(texels, mask, weights, segment)) break;
    }
    return best;
}

class Search {
public:
    explicit Search(const Texels& texels) : texels_(texels), opaque_(texels.col(3).minCoeff() == 255) {
        importance_.col(3) =
            (texels.col(3) == 0 || texels.col(3) == 255).select(Lanes::Constant(opaque_ ? 1e4F : 16.0F), 1.0F);
    }

    Encoding run() {
        try_subsets(texels_, {6}, 0);
        for (int rotation = 0; rotation < 4 && !good_enough(); ++rotation) {
            if (rotation > 0 || !opaque_) try_separate_channel(rotation);
        }
        Texels seen = texels_;
        if (opaque_) seen.col(3).setZero();
        if (!good_enough()) opaque_ ? try_partitions(seen, {1, 3}, 3) : try_partitions(seen, {7}, 3);
        if (opaque_ && best_.error > 100) try_partitions(seen, {0, 2}, 2);
        return best_;
    }

private:
    bool good_enough() const { return best_.error <= 4; }

    void consider(const Encoding& encoding) {
        if (encoding.error < best_.error) best_ = encoding;
    }

    // The modes share one subset count, and so their first segments.
    void try_subsets(const Texels& texels, std::initializer_list<int> numbers, int shape) {
        const int subsets = modes[*numbers.begin()].subsets;
        std::array<Segment, 3> segments;
        for (int s = 0; s < subsets; ++s) segments[s] = principal_segment(texels, subset_mask(subsets, shape, s));
        for (const int number : numbers) {
            if (shape >> modes[number].partition_bits != 0) continue;
            Encoding encoding{number, shape};
            encoding.error = 0;
            for (int s = 0; s < subsets && encoding.error < best_.error; ++s) {
                encoding.lines[s] =
                    fit_line(texels, subset_mask(subsets, shape, s), segments[s], modes[number].line, importance_, 2);
                encoding.error += encoding.lines[s].error;
            }
            consider(encoding);
        }
    }

    void try_partitions(const Texels& texels, std::initializer_list<int> numbers, int tries) {
        Eigen::Array<float, 64, 1> errors = partition_errors(texels, modes[*numbers.begin()].subsets);
        for (Eigen::Index shape = 0; tries > 0 && errors.minCoeff(&shape) < best_.error; --tries) {
            try_subsets(texels, numbers, static_cast<int>(shape));
            errors[shape] = HUGE_VALF;
        }
    }

    void try_separate_channel(int rotation) {
        Texels colors = texels_, importance = importance_, single = Texels::Zero();
        if (rotation > 0) {
            colors.col(rotation - 1).swap(colors.col(3));
            importance.col(rotation - 1).swap(importance.col(3));
        }
        single.col(3).swap(colors.col(3));
        const Lanes all = Lanes::Ones();
        const Segment color_start = principal_segment(colors, all);
        const Segment single_start{{0, 0, 0, single.col(3).minCoeff()}, {0, 0, 0, single.col(3).maxCoeff()}};
        // With alpha there are fewer modes to try, and more hangs on these.
        const auto start = [&](const Texels& texels, const Segment& segment, const Precision& precision) {
            return opaque_ ? segment : best_stretch(texels, segment, precision.index_bits);
        };
        for (const auto& [number, swapped] : {std::pair{5, false}, {4, false}, {4, true}}) {
            const Mode& mode = modes[number];
            Precision color = mode.line, alpha{{0, 0, 0, mode.alpha_bits}, Parity::none, mode.alpha_index_bits};
            if (swapped) std::swap(color.index_bits, alpha.index_bits);
            Encoding encoding{number, 0, rotation, swapped};
            encoding.lines[0] = fit_line(colors, all, start(colors, color_start, color), color, importance, 1);
            if (encoding.lines[0].error >= best_.error) continue;
            encoding.lines[1] = fit_line(single, all, start(single, single_start, alpha), alpha, importance, 2);
            encoding.error = encoding.lines[0].error + encoding.lines[1].error;
            consider(encoding);
        }
    }

    Texels texels_;
    bool opaque_;
    Texels importance_ = Texels::Ones();
    Encoding best_;
};

// An anchor's index has no top bit, so its line must start at the nearer end.
void orient(Line& line, int anchor) {
    const auto last = static_cast<float>((1 << line.index_bits) - 1);
    if (2 * line.indices[anchor] < last) return;
    std::swap(line.from, line.to);
    line.indices = last - line.indices;
}

void put_indices(BitWriter& bits, const Partition& shape, const Line* lines) {
    for (int texel = 0; texel < 16; ++texel) {
        const int subset = shape.subsets[texel] - '0';
        bits.put(static_cast<int>(lines[subset].indices[texel]),
                 lines[subset].index_bits - (texel == shape.anchors[subset]));
    }
}

void write(Encoding encoding, uint8_t* data) {
    const Mode& mode = modes[encoding.mode];
    const Partition& shape = partition(mode.subsets, encoding.partition);
    const bool separate = mode.alpha_bits > 0;
    auto& lines = encoding.lines;
    for (int s = 0; s < mode.subsets + separate; ++s) orient(lines[s], shape.anchors[s]);
    BitWriter bits(data);
    bits.put(1 << encoding.mode, encoding.mode + 1);
    bits.put(encoding.partition, mode.partition_bits);
    bits.put(encoding.rotation, separate ? 2 : 0);
    bits.put(encoding.swapped, encoding.mode == 4 ? 1 : 0);
    const auto put_ends = [&](const Line& line, int channel, int count) {
        bits.put(line.from.codes[channel], count);
        bits.put(line.to.codes[channel], count);
    };
    for (int c = 0; c < 4; ++c) {
        for (int s = 0; s < mode.subsets; ++s) put_ends(lines[s], c, mode.line.bits[c]);
    }
    put_ends(lines[1], 3, mode.alpha_bits);
    for (int s = 0; s < mode.subsets; ++s) {
        bits.put(lines[s].from.parity, mode.line.parity != Parity::none);
        bits.put(lines[s].to.parity, mode.line.parity == Parity::each);
    }
    put_indices(bits, shape, &lines[encoding.swapped ? 1 : 0]);
    if (separate) put_indices(bits, shape, &lines[encoding.swapped ? 0 : 1]);
}

}  // namespace

void encode_bc7(const std::array<std::array<uint8_t, 4>, 16>& block, uint8_t* data) {
    write(Search(Texels::NullaryExpr([&](Eigen::Index texel, Eigen::Index c) {
              return static_cast<float>(block[texel][c]);
          })).run(),
          data);
}

}  // namespace texup
