#pragma once

#include "blocks/bptc.hpp"
#include "network/lanes.hpp"
#include "network/patch.hpp"

// Every codec stores texels as points on a line between two colours. This finds the line, for a block in each lane.
namespace texup::TEXUP_ISA {

using PerTexel = Floats[16];

// The first `Count` of these channels. A texel counts by its weight, which is 0 for one that is not on the line.
template <int Count>
struct Points {
    const PerTexel* channels;
    PerTexel weights;
    Floats mean[Count];

    template <class Weight>
    Points(const PerTexel* own, Weight weight_of) : channels(own) {
        Floats total = every(1e-9F);
        for (int i = 0; i < 16; ++i) total += weights[i] = weight_of(i);
        for (int c = 0; c < Count; ++c) {
            Floats sum{};
            for (int i = 0; i < 16; ++i) sum += weights[i] * channels[c][i];
            mean[c] = sum / total;
        }
    }
};

template <int Count>
struct Line {
    Floats from[Count], to[Count];
};

// The direction in which a covariance is widest, at any length.
template <int Count>
void widest(const Floats (&covariance)[Count][Count], int steps, Floats (&axis)[Count]) {
    Floats most = every(-1), trace = every(1e-6F);
    for (int a = 0; a < Count; ++a) {
        for (int b = 0; b < Count; ++b)
            axis[b] = a == 0 ? covariance[a][b] : covariance[a][a] > most ? covariance[a][b] : axis[b];
        most = greater(most, covariance[a][a]);
        trace += covariance[a][a];
    }
    const Floats shrink = 1 / trace;
    for (Floats& part : axis) part *= shrink;
    for (int step = 0; step < steps; ++step) {
        Floats next[Count] = {};
        for (int i = 0; i < Count * Count; ++i) next[i / Count] += covariance[i / Count][i % Count] * axis[i % Count];
        for (int a = 0; a < Count; ++a) axis[a] = next[a] * shrink;
    }
}

// Where each texel lies along the points' principal axis, from 0 for the first to 1 for the last.
template <int Count>
void places_along(const Points<Count>& points, PerTexel& places) {
    Floats covariance[Count][Count] = {}, axis[Count];
    for (int i = 0; i < 16; ++i) {
        for (int a = 0; a < Count; ++a) {
            const Floats weighted = points.weights[i] * (points.channels[a][i] - points.mean[a]);
            for (int b = 0; b <= a; ++b)
                covariance[b][a] = covariance[a][b] += weighted * (points.channels[b][i] - points.mean[b]);
        }
    }
    widest(covariance, Count == 1 ? 0 : 4, axis);
    Floats low{}, high{};
    for (int i = 0; i < 16; ++i) {
        Floats place{};
        for (int c = 0; c < Count; ++c) place += (points.channels[c][i] - points.mean[c]) * axis[c];
        places[i] = points.weights[i] > 0 ? place : every(0);
        low = lesser(low, places[i]);
        high = greater(high, places[i]);
    }
    // A plain colour lies a third of the way, where two coarse ends can give a finer one.
    const Ints is_plain = high - low < 1e-2F;
    const Floats stretch = 1 / (high - low + 1e-9F);
    for (Floats& place : places) place = is_plain ? every(1.0F / 3) : (place - low) * stretch;
}

// The points that an index picks from.
struct Steps {
    float last;
    bool in_64ths;  // as BC6H and BC7 round them

    Floats index_at(Floats place) const { return rounded(clamped(place, 0, last)); }
    Floats share(Floats index) const {
        return in_64ths ? rounded(index * (64 / last)) * (1.0F / 64) : index * (1 / last);
    }
};

// Gives each texel its nearest point, and returns the squared error. A decoder rounds to whole numbers, halves upwards.
template <int Count>
Floats choose_indices(const Points<Count>& points, const Line<Count>& line, Steps steps, PerTexel& indices) {
    Floats way[Count], length = every(1e-6F), error{};
    for (int c = 0; c < Count; ++c) way[c] = line.to[c] - line.from[c], length += way[c] * way[c];
    const Floats to_index = steps.last / length;
    for (int i = 0; i < 16; ++i) {
        Floats along{}, miss{};
        for (int c = 0; c < Count; ++c) along += (points.channels[c][i] - line.from[c]) * way[c];
        indices[i] = steps.index_at(along * to_index);
        const Floats share = steps.share(indices[i]);
        for (int c = 0; c < Count; ++c) {
            const Floats off = rounded(line.from[c] + 1.0F / 256 + share * way[c]) - points.channels[c][i];
            miss += off * off;
        }
        error += points.weights[i] * miss;
    }
    return error;
}

// With the indices fixed, the error is a quadratic in each channel's two ends, which are here less the mean.
template <int Count>
struct Quadratic {
    Floats near{}, both{}, far{}, pull[Count] = {};

    Quadratic(const Points<Count>& points, const PerTexel& indices, Steps steps) {
        for (int i = 0; i < 16; ++i) {
            const Floats share = steps.share(indices[i]), to = points.weights[i] * share, from = points.weights[i] - to;
            near += from * (1 - share), both += from * share, far += to * share;
            for (int c = 0; c < Count; ++c) pull[c] += to * (points.channels[c][i] - points.mean[c]);
        }
        const Floats determinant = near * far - both * both;
        to_from_ = determinant > 1e-5F * near * far + 1e-6F ? -(far + both) / determinant : every(0);
        per_far_ = 1 / (far + 1e-6F);
    }

    Floats best_from(int c) const { return pull[c] * to_from_; }
    Floats best_to(int c, Floats from) const { return (pull[c] - both * from) * per_far_; }
    Floats error(int c, Floats from, Floats to) const {
        return from * (near * from + 2 * (both * to + pull[c])) + to * (far * to - 2 * pull[c]);
    }

private:
    Floats to_from_, per_far_;
};

// How a line of 8-bit values is stored.
struct Precision {
    int bits[4];  // of each channel, without the parity
    Parity parity;
    Steps steps;
    float least = 0;  // code
};

// The codes of one channel that have one parity.
struct Codes {
    float first, step, per_step, top, to_code, to_value;

    Codes(const Precision& precision, int channel, int parity) {
        const int extra = precision.parity != Parity::none, bits = precision.bits[channel] + extra;
        first = precision.least + static_cast<float>(parity);
        step = static_cast<float>(1 + extra);
        per_step = extra ? 0.5F : 1;
        top = static_cast<float>((1 << bits) - 1 - extra + parity);
        to_code = static_cast<float>((1 << bits) - 1) * (1.0F / 255);
        to_value =
            static_cast<float>((1 << (16 - bits)) + (1 << (16 - 2 * bits))) * (1.0F / 256);  // the top bits repeat
    }

    // `offset` is in steps.
    Floats nearest(Floats value, float offset) const {
        return clamped(rounded((value * to_code - first) * per_step + offset) * step + first, first, top);
    }
    Floats value(Floats code) const { return to_floats(to_ints(code * to_value)); }
};

template <int Count>
struct Fit {
    Line<Count> codes{};
    PerTexel indices{};
    Floats error = every(1e30F);

    void take_better(const Fit& other) {
        const Ints better = other.error < error;
        error = better ? other.error : error;
        for (int c = 0; c < Count; ++c) {
            codes.from[c] = better ? other.codes.from[c] : codes.from[c];
            codes.to[c] = better ? other.codes.to[c] : codes.to[c];
        }
        for (int i = 0; i < 16; ++i) indices[i] = better ? other.indices[i] : indices[i];
    }
};

// The best codes for the fit's indices, and then the best indices for those. Rounding each end alone would lose more:
// the other end can make up for it. Of four channels, the last counts `alpha_weight` times in the choice of parities.
template <int Count>
__attribute__((flatten)) void improve(const Points<Count>& points, const Precision& precision, Floats alpha_weight,
                                      Fit<Count>& fit) {
    const Quadratic<Count> form(points, fit.indices, precision.steps);
    Line<Count> values{};
    Floats least = every(1e30F);
    // Each step is taken for both sides of every channel before the next, which would otherwise wait for it.
    constexpr int tries = 2 * Count;
    const auto each_try = [](auto step) { TEXUP_UNROLL for (int i = 0; i < tries; ++i) step(i, i / 2); };
    for (int first = 0; first < (precision.parity == Parity::none ? 1 : 2); ++first) {
        Floats from[tries], start[tries], wanted[tries], to[tries], end[tries], error[tries];
        each_try([&](int i, int c) {
            from[i] = Codes(precision, c, first).nearest(points.mean[c] + form.best_from(c), i % 2 ? 0.499F : -0.499F);
        });
        each_try([&](int i, int c) { start[i] = Codes(precision, c, first).value(from[i]); });
        each_try([&](int i, int c) { wanted[i] = points.mean[c] + form.best_to(c, start[i] - points.mean[c]); });
        for (int other = 0; other < (precision.parity == Parity::each ? 2 : 1); ++other) {
            each_try([&](int i, int c) { to[i] = Codes(precision, c, first ^ other).nearest(wanted[i], 0); });
            each_try([&](int i, int c) { end[i] = Codes(precision, c, first ^ other).value(to[i]); });
            each_try(
                [&](int i, int c) { error[i] = form.error(c, start[i] - points.mean[c], end[i] - points.mean[c]); });
            Floats total{};
            for (int i = 0; i < tries; i += 2)
                total += (i == 6 ? alpha_weight : every(1)) * lesser(error[i + 1], error[i]);
            TEXUP_UNROLL for (int c = 0, i = 0; c < Count; ++c, i += 2) {
                const auto keep = [&](Floats& kept, const Floats* found) {
                    kept = total < least ? (error[i + 1] < error[i] ? found[i + 1] : found[i]) : kept;
                };
                keep(fit.codes.from[c], from), keep(fit.codes.to[c], to), keep(values.from[c], start),
                    keep(values.to[c], end);
            }
            least = lesser(least, total);
        }
    }
    fit.error = choose_indices(points, values, precision.steps, fit.indices);
}

// How far inside the line's ends, in steps, the outermost texels start. Improving stops at the first good line, so
// several starts find a better one.
struct Start {
    float low, high;
};
constexpr Start line_starts[] = {{0, 0}, {-0.3F, -0.3F}, {0, 0.8F}, {0.8F, 0}, {1, 1}, {0.3F, 0.3F}};

template <int Count>
Fit<Count> fit_line(const Points<Count>& points, const Precision& precision, int starts, int rounds,
                    Floats alpha_weight = every(1)) {
    PerTexel places;
    places_along(points, places);
    Fit<Count> best, fit;
    for (int start = 0; start < starts; ++start) {
        const auto [low, high] = line_starts[start];
        for (int i = 0; i < 16; ++i)
            fit.indices[i] = precision.steps.index_at(low + places[i] * (precision.steps.last - low - high));
        improve(points, precision, alpha_weight, fit);
        best.take_better(fit);
    }
    for (int round = 1; round < rounds; ++round) {
        fit = best;
        improve(points, precision, alpha_weight, fit);
        best.take_better(fit);
    }
    return best;
}

// Alpha's 0 and 255 must stay exact.
inline Floats exactness(Floats value) { return ((value == 0) | (value == 255)) ? every(1000) : every(1); }

// The 4×4 texels of a block in each lane, by channel.
using Texels = PerTexel[4];

void encode_bc7(const Texels& texels, BlockFields<Ints>& fields);
void encode_bc6h(const Texels& texels, bool is_signed, BlockFields<Ints>& fields);

}  // namespace texup::TEXUP_ISA
