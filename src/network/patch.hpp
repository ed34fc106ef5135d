#pragma once

#include "network/shape.hpp"

#if defined(__CUDACC__) || defined(__HIP__)
#define TEXUP_PATCH __host__ __device__ inline __attribute__((always_inline))
#define TEXUP_UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define TEXUP_PATCH inline __attribute__((always_inline))
#define TEXUP_UNROLL _Pragma("GCC unroll 32")
#else
#define TEXUP_PATCH inline
#define TEXUP_UNROLL
#endif

// The arithmetic round the layers, once for the CPU and the GPU. at(x, y) gives the texel at that offset from the
// patch's middle: a float, or a vector of them with the same operators.
namespace texup::patch {

TEXUP_PATCH float lesser(float a, float b) { return b < a ? b : a; }
TEXUP_PATCH float greater(float a, float b) { return b > a ? b : a; }
TEXUP_PATCH float magnitude(float a) { return a < 0 ? -a : a; }

// What the centred form takes from each texel of its window.
template <class At>
TEXUP_PATCH auto window_mean(const At& at, int window) {
    using Value = decltype(at(0, 0));
    Value total = 0.0F;
    for (int y = -window / 2; y <= window / 2; ++y) {
        Value row = 0.0F;
        for (int x = -window / 2; x <= window / 2; ++x) row = row + at(x, y);
        total = total + row;
    }
    return total * Value(1.0F / static_cast<float>(window * window));
}

// A quarter of a texel from `middle` towards `next`. Differences from the middle keep a flat area exact.
template <class Value>
TEXUP_PATCH Value catmull_rom(Value before, Value middle, Value next, Value after) {
    return middle + Value(29.0F / 128) * (next - middle) - Value(9.0F / 128) * (before - middle) -
           Value(3.0F / 128) * (after - middle);
}

template <class Value>
TEXUP_PATCH Value linear(Value middle, Value next, float share) {
    return middle + Value(share) * (next - middle);
}

// At (u, v) from the texel's centre.
template <class At>
TEXUP_PATCH auto bilinear_value(const At& at, float u, float v) {
    const int x = u < 0 ? -1 : 1, y = v < 0 ? -1 : 1;
    return linear(linear(at(0, 0), at(x, 0), magnitude(u)), linear(at(0, y), at(x, y), magnitude(u)), magnitude(v));
}

// From a texel's centre to that of the `index`th texel that replaces it along an axis.
TEXUP_PATCH float offset_of(int index, int scale) {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(scale) - 0.5F;
}

// (x, y) is ±1 each, and points to a quarter of the texel.
template <class At>
TEXUP_PATCH auto base_value(const At& at, Base base, int x, int y) -> decltype(at(0, 0)) {
    if (base == Base::none) return 0.0F;
    if (base == Base::bilinear) return bilinear_value(at, 0.25F * static_cast<float>(x), 0.25F * static_cast<float>(y));
    decltype(at(0, 0)) rows[4];
    TEXUP_UNROLL for (int i = -1; i <= 2; ++i) rows[i + 1] =
        catmull_rom(at(-x, i * y), at(0, i * y), at(x, i * y), at(2 * x, i * y));
    return catmull_rom(rows[0], rows[1], rows[2], rows[3]);
}

// Three values, from the highest down if `Up`, and else from the lowest up.
template <bool Up, class Value>
struct Ranked {
    Value first, second, third;

    static TEXUP_PATCH Value best(Value a, Value b) { return Up ? greater(a, b) : lesser(a, b); }
    static TEXUP_PATCH Value worst(Value a, Value b) { return Up ? lesser(a, b) : greater(a, b); }

    // Both directions make the same comparisons, so the compiler makes them once.
    static TEXUP_PATCH Ranked of(Value a, Value b, Value c) {
        const Value low = lesser(a, b), high = greater(a, b), middle = lesser(high, c);
        const Value top = greater(high, c), bottom = lesser(low, middle);
        return {Up ? top : bottom, greater(low, middle), Up ? bottom : top};
    }

    // The best three of three columns, each ranked. The middle one's third is left out of a ring.
    static TEXUP_PATCH Ranked among(const Ranked& a, const Ranked& b, const Ranked& c, bool is_ring) {
        const Ranked firsts = of(a.first, b.first, c.first);
        const Value of_seconds = best(best(a.second, b.second), c.second), outer = best(a.third, c.third);
        return {firsts.first, best(firsts.second, of_seconds),
                best(best(firsts.third, is_ring ? outer : best(outer, b.third)), worst(firsts.second, of_seconds))};
    }

    // A result may pass an extreme only as far as that stands out from the third in rank. So grain keeps its peaks,
    // and a flat area beside an edge gets no halo.
    static TEXUP_PATCH Value past(Value extreme, Value third_in_rank) {
        return extreme + Value(2.0F) * (extreme - third_in_rank);
    }

    template <class At>
    static TEXUP_PATCH Value limit(const At& at) {
        const auto column = [&](int x, int step) { return of(at(x, -step), at(x, 0), at(x, step)); };
        const Ranked near = among(column(-1, 1), column(0, 1), column(1, 1), false);
        // Across a soft diagonal edge, the 3×3 holds only one texel of each flat area. So the ring round it counts too.
        const Value above = at(0, -2), below = at(0, 2);
        const Ranked ring = among(column(-2, 2), {best(above, below), worst(above, below), above}, column(2, 2), true);
        const Value third_of_all =
            best(best(near.third, ring.third), best(worst(near.first, ring.second), worst(near.second, ring.first)));
        return worst(past(near.first, near.third), past(best(near.first, ring.first), third_of_all));
    }
};

template <class Value>
struct Bounds {
    Value low, high;
};

// How far the window is from a plane, beyond 16-bit rounding. A result that stays this near the base keeps ramps exact.
template <class At, class Value = typename At::Value>
TEXUP_PATCH Value bend(const At& at) {
    Value sum = magnitude((at(1, 1) - at(-1, 1)) - (at(1, -1) - at(-1, -1)));
    TEXUP_UNROLL for (int i = -1; i <= 1; ++i) {
        sum = sum + (magnitude((at(i + 1, 0) - at(i, 0)) - (at(i, 0) - at(i - 1, 0))) +
                     magnitude((at(0, i + 1) - at(0, i)) - (at(0, i) - at(0, i - 1))));
    }
    return greater(Value(0.0F), Value(0.5F) * sum - Value(0x1p-14F));
}

// From the lowest to the highest texel of a square.
template <int Side, class At, class Value = typename At::Value>
TEXUP_PATCH Value spread(const At& at) {
    Value low = at(0, 0), high = low;
    TEXUP_UNROLL for (int i = 0; i < Side * Side; ++i) {
        low = lesser(low, at(i % Side - Side / 2, i / Side - Side / 2));
        high = greater(high, at(i % Side - Side / 2, i / Side - Side / 2));
    }
    return high - low;
}

// How far the deep form may leave its base: not at all on a flat area or a clean ramp, and further where compression
// may have flattened a block. hints(i) gives the texel's hints.
template <class At, class Hints, class Value = typename At::Value>
TEXUP_PATCH Value deep_reach(const At& at, const Hints& hints) {
    const Value lost = Value(2.0F) * hints(hint::jpeg) + Value(0.03F) * hints(hint::blocks);
    return lesser(Value(3.0F) * spread<3>(at), Value(4.0F) * bend(at)) + lesser(lost, spread<5>(at));
}

// What a hint is multiplied by to become a feature. The error of block compression grows with the contrast, and a
// network without biases sees a flag best at the strength of its other features.
template <class Value>
TEXUP_PATCH Value hint_gain(int index, Value contrast) {
    if (index < hint::blocks) return 1.0F;
    return index == hint::data ? Value(0.25F) * contrast : Value(0.02F) + Value(1.0F / 6) * contrast;
}

// The centred form's limits on its result.
template <class At>
class Limiter {
public:
    using Value = typename At::Value;

    TEXUP_PATCH explicit Limiter(const At& at)
        : range_{Ranked<false, Value>::limit(at), Ranked<true, Value>::limit(at)}, reach_(bend(at)) {}

    // It leaves the base by no more than the bend, nor than twice the range of the four texels round that quarter, so
    // no ripple enters a flat area.
    TEXUP_PATCH Bounds<Value> bounds(const At& at, Value base, int x, int y) const {
        const Value high = greater(greater(at(0, 0), at(x, 0)), greater(at(0, y), at(x, y)));
        const Value low = lesser(lesser(at(0, 0), at(x, 0)), lesser(at(0, y), at(x, y)));
        const Value reach = lesser(reach_, Value(2.0F) * (high - low));
        return {greater(range_.low, base - reach), lesser(range_.high, base + reach)};
    }

private:
    Bounds<Value> range_;
    Value reach_;
};

// The sum over a 5×5 window of term(x, y, the texel less the middle one). By rows, or each sum would wait for the one
// before.
template <class At, class Term, class Value = typename At::Value>
TEXUP_PATCH Value sum_over(const At& at, const Term& term) {
    Value rows[5];
    TEXUP_UNROLL for (int i = 0; i < 25; ++i) {
        const int x = i % 5 - 2, y = i / 5 - 2;
        const Value value = term(x, y, at(x, y) - at(0, 0));
        rows[y + 2] = x == -2 ? value : rows[y + 2] + value;
    }
    return (rows[0] + rows[1]) + (rows[2] + rows[3]) + rows[4];
}

// Of two windows. The second is less its mean, so the first need not be.
template <class At, class Centred, class Value = typename At::Value>
TEXUP_PATCH Value covariance(const At& at, const Centred& centred) {
    return sum_over(at, [&](int x, int y, Value texel) { return texel * centred(x, y); });
}

// In most of a picture, red's 5×5 window is nearly a multiple of green's, and so is blue's. The centred form scales
// with its input, so they can take green's result, and the layers need not run for them. The rest is enlarged by a
// filter.
template <class Value>
class Follower {
public:
    Follower() = default;

    // `leading` is less its mean, and `leading_squares` is its covariance with itself.
    template <class At, class Centred>
    TEXUP_PATCH Follower(const At& own, const Centred& leading, Value leading_squares) {
        const Value sum = sum_over(own, [](int, int, Value texel) { return texel; }), both = covariance(own, leading);
        squares_ = sum_over(own, [](int, int, Value texel) { return texel * texel; }) - Value(1.0F / 25) * sum * sum;
        mean_ = own(0, 0) + Value(1.0F / 25) * sum;
        // A leading window this faint is rounding, and says nothing of the multiple.
        const Value faint = 4 * squared_step;
        multiple_ = (both + faint) / (leading_squares + faint);
        rest_ = squares_ + multiple_ * (multiple_ * leading_squares - Value(2.0F) * both);
    }

    TEXUP_PATCH Value mean() const { return mean_; }

    // How much of the result must be the channel's own after all, from 0 to 1. It fades in, so that two machines differ
    // by no more than their rounding.
    TEXUP_PATCH Value own_share() const {
        // Past rounding's part, the rest may be a share of the window, which keeps unrelated channels apart. Up to 10
        // steps for each texel, following costs painted art 0.01 dB.
        const Value rounding = 25 * 2 * squared_step, share = 0.3F, largest = 25 * 100 * squared_step;
        const Value excess = rest_ / lesser(rounding + share * squares_, largest);
        return lesser(greater(Value(2.0F) * excess - Value(2.0F), Value(0.0F)), Value(1.0F));
    }

    // For the quarter that (x, y) points to. Equal windows give exactly the leader's result.
    template <class At>
    TEXUP_PATCH Value value(const At& own, const At& leading, int x, int y, Value leading_result) const {
        const auto rest = [&](int u, int v) { return own(u, v) - multiple_ * leading(u, v); };
        // The mean over half a texel of the quartic whose means are five texels in a line.
        const auto slope = [&](int u, int v) {
            return Value(22.0F / 128) * (rest(u, v) - rest(-u, -v)) -
                   Value(3.0F / 128) * (rest(2 * u, 2 * v) - rest(-2 * u, -2 * v));
        };
        const Value filtered =
            rest(0, 0) + Value(static_cast<float>(x)) * slope(1, 0) + Value(static_cast<float>(y)) * slope(0, 1);
        return multiple_ * leading_result + filtered;
    }

private:
    static constexpr float squared_step = 1.0F / 255 / 255;
    Value mean_, squares_, multiple_, rest_;
};

}  // namespace texup::patch
