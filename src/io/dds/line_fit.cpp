#include "io/dds/line_fit.hpp"

#include <array>
#include <vector>

#include "io/dds/bptc.hpp"

namespace texup {
namespace {

using PerPartition = Eigen::Array<float, 64, 1>;

// Adding and taking away 1.5 × 2²³ rounds to the nearest, in vector code on any CPU.
Lanes rounded(const Lanes& values) { return (values + 12582912.0F) - 12582912.0F; }

// Row p is the mask of one subset in partition p.
const Eigen::Array<float, 64, 16>& subset_masks(int subsets, int subset) {
    static const auto all = [] {
        std::vector<Eigen::Array<float, 64, 16>> masks(6);
        for (int i = 0; i < 6 * 64; ++i)
            masks[i / 64].row(i % 64) = subset_mask(2 + i / 192, i % 64, i / 64 % 3).transpose();
        return masks;
    }();
    return all[(subsets - 2) * 3 + subset];
}

// Sums over a subset: the count, each channel, and each product of two.
struct Moments {
    static constexpr int count = 15;
    static constexpr int product(int a, int b) { return a >= b ? 5 + a * (a + 1) / 2 + b : product(b, a); }
    Eigen::Array<float, 64, count> sums;

    // The variance off the principal axis, and a share of that along it for the indices' coarseness.
    PerPartition error(int channels) const {
        std::array<std::array<PerPartition, 4>, 4> covariance;
        std::array<PerPartition, 4> axis, next;
        PerPartition total = PerPartition::Zero(), along;
        const PerPartition per_texel = sums.col(0).inverse();
        for (int a = 0; a < channels; ++a) {
            for (int b = 0; b <= a; ++b)
                covariance[b][a] = covariance[a][b] =
                    sums.col(product(a, b)) - sums.col(1 + a) * sums.col(1 + b) * per_texel;
            total += covariance[a][a];
        }
        const PerPartition scale = (total.abs() + 1e-3F).inverse();
        for (int a = 0; a < channels; ++a) axis[a] = covariance[a][a] * scale + 0.01F;
        for (int step = 0; step < 3; ++step) {
            for (int a = 0; a < channels; ++a) {
                next[a] = covariance[a][0] * axis[0];
                for (int b = 1; b < channels; ++b) next[a] += covariance[a][b] * axis[b];
            }
            if (step == 2) break;
            for (int a = 0; a < channels; ++a) axis[a] = next[a] * scale;
        }
        PerPartition length = PerPartition::Constant(1e-20F);
        along.setZero();
        for (int a = 0; a < channels; ++a) {
            along += axis[a] * next[a];
            length += axis[a].square();
        }
        return total - 0.96F * along / length;
    }
};

}  // namespace

const Lanes& subset_mask(int subsets, int number, int subset) {
    static const auto all = [] {
        std::vector<Lanes> masks(size_t{9} * 64);
        for (int i = 0; i < std::ssize(masks); ++i) {
            for (int texel = 0; texel < 16; ++texel)
                masks[i][texel] = partition(1 + i / 192, i % 64).subsets[texel] - '0' == i / 64 % 3 ? 1 : 0;
        }
        return masks;
    }();
    return all[((subsets - 1) * 3 + subset) * 64 + number];
}

Segment principal_segment(const Texels& texels, const Lanes& mask) {
    Texels centred;
    Point mean;
    Eigen::Matrix4f covariance;
    const float per_texel = 1 / mask.sum();
    for (int a = 0; a < 4; ++a) {
        mean[a] = (texels.col(a) * mask).sum() * per_texel;
        centred.col(a) = (texels.col(a) - mean[a]) * mask;
        for (int b = 0; b <= a; ++b) covariance(a, b) = covariance(b, a) = (centred.col(a) * centred.col(b)).sum();
    }
    Eigen::Index widest = 0;
    if (covariance.diagonal().maxCoeff(&widest) < 1e-3F) return {mean, mean};
    covariance /= covariance.trace();
    const Eigen::Matrix4f squared = covariance * covariance;
    const Eigen::Vector4f axis = (squared * (squared * squared.col(widest))).normalized();
    const Lanes along =
        centred.col(0) * axis[0] + centred.col(1) * axis[1] + centred.col(2) * axis[2] + centred.col(3) * axis[3];
    return {mean + axis.array() * along.minCoeff(), mean + axis.array() * along.maxCoeff()};
}

Lanes nearest_indices(const Texels& texels, const Segment& segment, int bits) {
    const auto last = static_cast<float>((1 << bits) - 1);
    const Point direction = (segment.to - segment.from) * (last / ((segment.to - segment.from).square().sum() + 1e-6F));
    Lanes along = Lanes::Zero();
    for (int c = 0; c < 4; ++c) along += (texels.col(c) - segment.from[c]) * direction[c];
    return rounded(along.max(0.0F).min(last));
}

Lanes weights_of(const Lanes& indices, int bits) {
    return rounded(indices * (64 / static_cast<float>((1 << bits) - 1))) * (1.0F / 64);
}

bool refit(const Texels& texels, const Lanes& mask, const Lanes& weights, Segment& segment) {
    const float per_texel = 1 / mask.sum(), middle = (weights * mask).sum() * per_texel;
    const Lanes offsets = (weights - middle) * mask;
    const float spread = offsets.square().sum();
    if (spread < 1e-4F) return false;
    for (int c = 0; c < 4; ++c) {
        const float slope = (texels.col(c) * offsets).sum() / spread;
        segment.from[c] = (texels.col(c) * mask).sum() * per_texel - slope * middle;
        segment.to[c] = segment.from[c] + slope;
    }
    return true;
}

Segment best_stretch(const Texels& texels, const Segment& segment, int bits) {
    const auto last = static_cast<float>((1 << bits) - 1);
    const Point step = (segment.to - segment.from) / last;
    const float squared = step.square().sum();
    if (squared < 1) return segment;
    Lanes along = Lanes::Zero();
    for (int c = 0; c < 4; ++c) along += (texels.col(c) - segment.from[c]) * (step[c] / squared);
    const float middle = along.mean();
    along -= middle;
    constexpr std::array insets{-0.6F, -0.2F, 0.1F, 0.4F, 0.7F};  // in steps
    float explained = 0;
    Segment best = segment;
    for (const float low : insets) {
        for (const float high : insets) {
            Lanes indices = rounded(((along + (middle - low)) * (last / (last - low - high))).max(0.0F).min(last));
            const float mean = indices.mean();
            indices -= mean;
            const float product = (indices * along).sum(), slope = product / (indices.square().sum() + 1e-6F);
            if (slope * product <= explained) continue;
            explained = slope * product;
            best = {segment.from + step * (middle - slope * mean),
                    segment.from + step * (middle + slope * (last - mean))};
        }
    }
    return best;
}

Eigen::Array<float, 64, 1> partition_errors(const Texels& texels, int subsets) {
    const Texels centred = texels.rowwise() - texels.colwise().mean();
    const int channels = centred.col(3).abs().maxCoeff() > 0 ? 4 : 3;
    Eigen::Array<float, 16, Moments::count> terms;
    terms.col(0).setOnes();
    for (int a = 0; a < 4; ++a) {
        terms.col(1 + a) = centred.col(a);
        for (int b = 0; b <= a; ++b) terms.col(Moments::product(a, b)) = centred.col(a) * centred.col(b);
    }
    Moments rest{terms.colwise().sum().replicate<64, 1>()}, one;
    PerPartition errors = PerPartition::Zero();
    for (int subset = 1; subset < subsets; ++subset) {
        one.sums = subset_masks(subsets, subset).matrix().lazyProduct(terms.matrix());
        rest.sums -= one.sums;
        errors += one.error(channels);
    }
    return errors + rest.error(channels);
}

}  // namespace texup
