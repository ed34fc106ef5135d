#include "train/loss.hpp"

#include <Eigen/Core>
#include <numbers>

namespace texup {
namespace {

using Grid = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

auto view(const Plane& plane) { return Eigen::Map<const Grid>(plane.row(0), plane.height(), plane.width()); }
auto view(Plane& plane) { return Eigen::Map<Grid>(plane.row(0), plane.height(), plane.width()); }

// Half an 8-bit step. Errors below it are mostly rounding, and must not make a flat crop count for more.
constexpr float noise = 0.5F / 255;

double pixel_loss(const Planes& target, const Planes& output, PixelLoss kind, Planes& gradient) {
    const auto count = static_cast<float>(output.size() * output[0].size());
    const auto error = [&](size_t c) { return view(output[c]) - view(target[c]); };
    double mean = 0;
    for (size_t c = 0; c < output.size(); ++c) {
        mean += (kind == PixelLoss::l1 ? error(c).abs().sum() : error(c).square().sum()) / count;
    }
    if (kind == PixelLoss::l1) {
        for (size_t c = 0; c < output.size(); ++c) view(gradient[c]) += error(c).sign() / count;
        return mean;
    }
    mean += noise * noise;
    const auto slope = static_cast<float>(20 / std::numbers::ln10 / mean / count);
    for (size_t c = 0; c < output.size(); ++c) view(gradient[c]) += error(c) * slope;
    return 10 * std::log10(mean);
}

// The grid loss for steps down the columns. A step's phase is its place among those that replace one source texel.
// For each area, it is how unevenly the phases share the output's steps, beyond how unevenly they share the target's.
double grid_loss_down(const Planes& target, const Planes& output, int scale, float weight, Planes& gradient) {
    const int side = output[0].width() - scale, area_side = 8 * scale;  // as many steps of each phase
    const auto steps = [](const Plane& plane, const Rect& area, int y) {
        return view(plane).row(y + 1).segment(area.x, area.width) - view(plane).row(y).segment(area.x, area.width);
    };
    const std::vector<Rect> areas = tiles_of({0, 0, side, side}, area_side);
    Eigen::ArrayXXf excess = Eigen::ArrayXXf::Zero(scale, std::ssize(areas));
    float total = noise * static_cast<float>(output.size()) * static_cast<float>(side * side);
    for (Eigen::Index i = 0; const Rect& area : areas) {
        for (size_t c = 0; c < output.size(); ++c) {
            for (int y = area.y; y < area.y + area.height; ++y) {
                const float wanted = steps(target[c], area, y).abs().sum();
                excess(y % scale, i) += steps(output[c], area, y).abs().sum() - wanted;
                total += wanted;
            }
        }
        ++i;
    }
    excess = (excess.rowwise() - excess.colwise().mean()).eval();
    Eigen::ArrayXXf slopes = excess.sign() * (weight / total);
    slopes = (slopes.rowwise() - slopes.colwise().mean()).eval();
    for (Eigen::Index i = 0; const Rect& area : areas) {
        for (size_t c = 0; c < output.size(); ++c) {
            for (int y = area.y; y < area.y + area.height; ++y) {
                const float slope = slopes(y % scale, i);
                const float *here = output[c].row(y), *next = output[c].row(y + 1);
                float* __restrict pull = gradient[c].row(y), * __restrict push = gradient[c].row(y + 1);
                for (int x = area.x; x < area.x + area.width; ++x) {
                    const float change = next[x] > here[x] ? slope : next[x] < here[x] ? -slope : 0;
                    push[x] += change;
                    pull[x] -= change;
                }
            }
        }
        ++i;
    }
    return weight * excess.abs().sum() / total;
}

Planes transposed(Planes planes) {
    for (Plane& plane : planes) plane = transposed(plane);
    return planes;
}

// LPIPS also rewards a fine weave, the same in every block, as if it were grain. This is the mean error at each place
// in the block, over each area, beside the target's steps.
double weave_loss(const Planes& target, const Planes& output, int scale, float weight, Planes& gradient) {
    const int side = output[0].width();
    float total = 0;
    for (const Plane& plane : target) {
        total += noise * static_cast<float>(plane.size()) +
                 (view(plane).topRows(side - 1) - view(plane).bottomRows(side - 1)).abs().sum();
    }
    double loss = 0;
    for (size_t c = 0; c < output.size(); ++c) {
        for (const Rect& area : tiles_of({0, 0, side, side}, 6 * scale)) {
            const auto for_each_texel = [&](auto visit) {
                for (int y = area.y; y < area.y + area.height; ++y) {
                    for (int x = area.x; x < area.x + area.width; x += scale) {
                        for (int u = 0; u < scale; ++u)
                            visit(y % scale * scale + u, static_cast<size_t>(y) * side + x + u);
                    }
                }
            };
            Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(Eigen::Index{scale} * scale);
            for_each_texel([&](int place, size_t i) { sums[place] += output[c][i] - target[c][i]; });
            sums -= sums.mean();
            loss += weight * sums.abs().sum() / total;
            Eigen::ArrayXf slopes = sums.sign() * (weight / total);
            slopes -= slopes.mean();
            for_each_texel([&](int place, size_t i) { gradient[c][i] += slopes[place]; });
        }
    }
    return loss;
}

double grid_loss(const Planes& target, const Planes& output, int scale, float weight, Planes& gradient) {
    const double down = grid_loss_down(target, output, scale, weight, gradient);
    gradient = transposed(std::move(gradient));
    const double across = grid_loss_down(transposed(target), transposed(output), scale, weight, gradient);
    gradient = transposed(std::move(gradient));
    constexpr float weave_share = 5;
    return down + across + weave_loss(target, output, scale, weave_share * weight, gradient);
}

// Calls loss(target, output, gradient) on a part of the planes, and adds `slope_of` its result times that gradient.
template <class Loss, class Slope>
double over(Rect rect, const Planes& target, const Planes& output, Planes& gradient, Loss loss, Slope slope_of) {
    Planes part(output.size(), Plane(rect.width, rect.height));
    const double value = loss(cropped(target, rect), cropped(output, rect), part);
    for (size_t c = 0; c < part.size(); ++c)
        view(gradient[c]).block(rect.y, rect.x, rect.height, rect.width) += view(part[c]) * slope_of(value);
    return value;
}

}  // namespace

double crop_loss(const Crop& crop, const Planes& output, int scale, const Objective& objective, const Lpips* lpips,
                 Planes& gradient) {
    const auto on_texels = [&](const Planes& wanted, const Planes& made, Planes& slopes) {
        const double loss = pixel_loss(wanted, made, objective.pixel, slopes);
        return loss + (objective.grid > 0 ? grid_loss(wanted, made, scale, objective.grid, slopes) : 0);
    };
    const double loss = over(crop.judged, crop.target, output, gradient, on_texels, [](double) { return 1.0F; });
    const float weight = objective.perceptual * crop.perceptual_share, knee = objective.knee;
    if (weight <= 0) return loss;
    const double distance = over(
        crop.seen, crop.target, output, gradient,
        [&](const Planes& wanted, const Planes& made, Planes& slopes) {
            return lpips->distance(wanted, made, 1, slopes);
        },
        [&](double value) { return weight / static_cast<float>(knee > 0 ? 1 + value / knee : 1); });
    return loss + weight * (knee > 0 ? knee * std::log1p(distance / knee) : distance);
}

}  // namespace texup
