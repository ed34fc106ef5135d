// Andersson et al., "FLIP: A Difference Evaluator for Alternating Images" and "Visualizing Errors in Rendered High
// Dynamic Range Images", for the papers' viewer: a 0.7 m wide 4K screen seen from 0.7 m.
#include "metrics/flip.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numbers>

#include "image/srgb.hpp"
#include "metrics/blur.hpp"

namespace texup {
namespace {

using Eigen::ArrayXf;
using Channels = std::array<ArrayXf, 3>;
using Taps = std::vector<float>;
using std::numbers::pi;

constexpr double pixels_per_degree = 3840 * pi / 180;
constexpr int radius = 10, tile_side = 128;

// Linear sRGB to XYZ, with white at (1, 1, 1).
Eigen::Matrix3f to_xyz() {
    const Eigen::Matrix3f matrix{{0.4124108F, 0.3575846F, 0.1804538F},
                                 {0.2126493F, 0.7151691F, 0.0721815F},
                                 {0.0193318F, 0.1191949F, 0.9503900F}};
    return matrix.array().colwise() / matrix.rowwise().sum().array();
}

// Y, X - Y and Y - Z: YCxCz but for factors, which filters pass unchanged.
Eigen::Matrix3f to_opponent() { return Eigen::Matrix3f{{0, 1, 0}, {1, -1, 0}, {0, 1, -1}} * to_xyz(); }

Channels transformed(const Eigen::Matrix3f& matrix, const Channels& in) {
    Channels out;
    for (int c = 0; c < 3; ++c) out[c] = matrix(c, 0) * in[0] + matrix(c, 1) * in[1] + matrix(c, 2) * in[2];
    return out;
}

ArrayXf power(const ArrayXf& base, float exponent) { return (base.max(1e-30F).log() * exponent).exp(); }

// `low` where `values` is under `threshold`, and `high` elsewhere. Eigen's select() is not vectorised.
ArrayXf split(const ArrayXf& values, float threshold, const ArrayXf& low, ArrayXf high) {
    for (Eigen::Index i = 0; i < high.size(); ++i) {
        const float below = low[i], above = high[i];
        high[i] = values[i] < threshold ? below : above;
    }
    return high;
}

// L*a*b*, with a and b scaled by lightness for the Hunt effect.
Channels perceived(const Channels& linear) {
    static const Eigen::Matrix3f matrix = to_xyz();
    constexpr float knee = 6.0F / 29;
    Channels f = transformed(matrix, linear);
    for (ArrayXf& t : f) t = split(t, knee * knee * knee, t / (3 * knee * knee) + 4.0F / 29, power(t, 1.0F / 3));
    const ArrayXf lightness = 116 * f[1] - 16;
    return {lightness, 5 * lightness * (f[0] - f[1]), 2 * lightness * (f[1] - f[2])};
}

ArrayXf color_distance(const Channels& a, const Channels& b) {
    return power((a[0] - b[0]).abs() + ((a[1] - b[1]).square() + (a[2] - b[2]).square()).sqrt(), 0.7F);
}

// The eye's contrast sensitivity, as a Gaussian of parameter b.
Taps sensitivity(double b) { return gaussian(radius, pixels_per_degree * std::sqrt(b / 2) / pi); }

// A derivative of the features' Gaussian, with its positive taps summing to 1 and its negative ones to -1.
template <class Factor>
Taps detector(Factor factor) {
    constexpr double sigma = 0.5 * 0.082 * pixels_per_degree;
    Taps taps = gaussian(radius - 1, sigma);
    float positive = 0, negative = 0;
    for (int i = 0; i < std::ssize(taps); ++i) {
        taps[i] *= static_cast<float>(factor((i - radius + 1) / sigma));
        (taps[i] > 0 ? positive : negative) += std::abs(taps[i]);
    }
    for (float& tap : taps) tap /= tap > 0 ? positive : negative;
    taps.insert(taps.begin(), 0);
    taps.push_back(0);
    return taps;
}

struct Seen {
    Channels color;
    ArrayXf edges, points;
};

// `linear` has the size of `like`, with a margin of `radius`.
Seen look_at(const Channels& linear, const Plane& like) {
    static const Eigen::Matrix3f forward = to_opponent(), back = forward.inverse();
    static const Taps bright = sensitivity(0.0047), red_green = sensitivity(0.0053), wide = sensitivity(0.04),
                      narrow = sensitivity(0.025);
    static const Taps smooth = detector([](double) { return 1; }), edge = detector([](double x) { return -x; }),
                      point = detector([](double x) { return x * x - 1; });
    // Blue-yellow has two Gaussians, of heights a sqrt(pi / b). Each counts by its volume.
    static const float wide_share = [] {
        const auto volume = [](double a, double b, const Taps& taps) {
            return a / std::sqrt(b) / std::pow(taps[radius], 2);
        };
        return static_cast<float>(1 / (1 + volume(13.5, 0.025, narrow) / volume(34.1, 0.04, wide)));
    }();
    const Channels opponent = transformed(forward, linear);
    const Planes planes{plane_of(like, opponent[0]), plane_of(like, opponent[1]), plane_of(like, opponent[2])};
    const auto filtered = [&](int c, const Taps& across, const Taps& down) -> ArrayXf {
        return array_of(convolved(planes[c], across, down));
    };
    const auto strength = [&](const Taps& taps) -> ArrayXf {
        return (filtered(0, taps, smooth).square() + filtered(0, smooth, taps).square()).sqrt();
    };
    Channels blurred =
        transformed(back, {filtered(0, bright, bright), filtered(1, red_green, red_green),
                           wide_share * filtered(2, wide, wide) + (1 - wide_share) * filtered(2, narrow, narrow)});
    for (ArrayXf& channel : blurred) channel = channel.max(0.0F).min(1.0F);
    return {perceived(blurred), strength(edge), strength(point)};
}

ArrayXf errors_between(const Seen& reference, const Seen& test) {
    static const float farthest = [] {
        const ArrayXf zero = ArrayXf::Zero(1), one = ArrayXf::Ones(1);
        return color_distance(perceived({zero, one, zero}), perceived({zero, zero, one}))[0];
    }();
    constexpr float knee = 0.4F, at_knee = 0.95F;
    const ArrayXf distance = color_distance(reference.color, test.color) / farthest;
    const ArrayXf color =
        split(distance, knee, distance * (at_knee / knee), at_knee + (distance - knee) * ((1 - at_knee) / (1 - knee)));
    const ArrayXf feature = ((reference.edges - test.edges).abs().max((reference.points - test.points).abs()) /
                             std::numbers::sqrt2_v<float>)
                                .sqrt();
    return split(color, 1e-15F, ArrayXf::Zero(color.size()), (color.log() * (1 - feature)).exp());
}

// Lines between points of sRGB's curve cost less than a power. Every 8-bit value is one of the points.
ArrayXf decoded(const Plane& plane) {
    constexpr int steps = 4080;
    static const ArrayXf curve =
        ArrayXf::LinSpaced(steps + 2, 0, steps + 1).unaryExpr([](float step) { return srgb_to_linear(step / steps); });
    return array_of(plane).unaryExpr([points = curve.data()](float value) {
        const float at = std::clamp(value, 0.0F, 1.0F) * steps;
        const int step = at > 0 ? static_cast<int>(at) : 0;  // a NaN stays
        return points[step] + (at - static_cast<float>(step)) * (points[step + 1] - points[step]);
    });
}

// Narkowicz's fit of the ACES curve is (a x² + b x) / (c x² + d x + e).
constexpr float aces_a = 0.36F * 2.51F, aces_b = 0.6F * 0.03F, aces_c = 0.36F * 2.43F, aces_d = 0.6F * 0.59F,
                aces_e = 0.14F;

ArrayXf tone_mapped(const Plane& plane, float gain) {
    const ArrayXf x = (array_of(plane) * gain).max(0.0F).min(1e6F);
    return (x * (aces_a * x + aces_b) / (x * (aces_c * x + aces_d) + aces_e)).min(1.0F);
}

std::vector<float> luminances(const Pair& pair, const std::function<Planes(Rect)>& picture) {
    std::vector<float> values;
    values.reserve(static_cast<size_t>(pair.width) * pair.height);
    for (int y = 0; y < pair.height; ++y) {
        const Planes row = picture({0, y, pair.width, 1});
        for (int x = 0; x < pair.width; ++x)
            values.push_back(0.2126F * row[0][x] + 0.7152F * row[1][x] + 0.0722F * row[2][x]);
    }
    return values;
}

// About a stop apart, from the exposure that shows the reference's brightest texel to the one that shows its median.
std::vector<float> exposure_gains(const Pair& pair) {
    const auto is_lit = [](float luminance) { return luminance > 1e-30F; };
    std::vector<float> values = luminances(pair, pair.reference);
    // Black has no exposure. So a black reference takes the test's, and a mostly black one goes by its lit texels.
    if (std::ranges::none_of(values, is_lit)) values = luminances(pair, pair.test);
    if (std::ranges::count_if(values, is_lit) * 2 <= std::ssize(values)) std::erase_if(values, std::not_fn(is_lit));
    if (values.empty()) return {1};
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    constexpr double shown = 0.85, a = aces_a - shown * aces_c, b = aces_b - shown * aces_d, c = -shown * aces_e;
    const double level = (std::sqrt(b * b - 4 * a * c) - b) / (2 * a);
    const double first = std::log2(level / std::ranges::max(values)), last = std::log2(level / *middle);
    std::vector<float> gains(std::max(2, static_cast<int>(std::ceil(last - first))));
    for (int i = 0; i < std::ssize(gains); ++i)
        gains[i] = static_cast<float>(std::exp2(first + (last - first) * i / static_cast<double>(gains.size() - 1)));
    return gains;
}

}  // namespace

double flip(const Pair& pair, bool hdr, Image* map) {
    const std::vector<float> gains = hdr ? exposure_gains(pair) : std::vector{1.0F};
    const auto sum_in = [&](Rect tile) {
        const Planes reference = pair.reference(tile.grown(radius)), test = pair.test(tile.grown(radius));
        Plane worst(tile.width, tile.height);
        for (const float gain : gains) {
            const auto seen = [&](const Planes& planes) {
                Channels linear;
                for (size_t c = 0; c < 3; ++c) linear[c] = hdr ? tone_mapped(planes[c], gain) : decoded(planes[c]);
                return look_at(linear, planes[0]);
            };
            array_of(worst) = errors_between(seen(reference), seen(test)).max(array_of(worst));  // a NaN stays
        }
        if (map) store({plane_of(worst, array_of(worst).max(array_of(load(*map, tile)[0])))}, *map, tile.x, tile.y);
        return array_of(worst).cast<double>().sum();
    };
    return sum_over_tiles({0, 0, pair.width, pair.height}, tile_side, sum_in) / pair.width / pair.height;
}

}  // namespace texup
