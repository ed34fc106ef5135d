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

// For each area, how far the steps between 2×2 blocks and the steps inside them differ, beside the target's steps.
double grid_loss(const Planes& target, const Planes& output, float weight, Planes& gradient) {
    constexpr int area_side = 16;
    const int side = output[0].width() - 2;  // as many steps of one kind as of the other
    const auto count = static_cast<float>(output.size()) * static_cast<float>(side * side);
    float typical_step = noise;
    for (const Plane& plane : target) {
        const auto from = [&](int y, int x) { return view(plane).block(y, x, side, side); };
        typical_step += ((from(0, 1) - from(0, 0)).abs() + (from(1, 0) - from(0, 0)).abs()).sum() / (2 * count);
    }
    double loss = 0;
    for (const Rect& area : tiles_of({0, 0, side, side}, area_side)) {
        for (const int down : {0, 1}) {
            const int right = 1 - down;
            const Grid between = Grid::NullaryExpr(area.height, area.width, [&](Eigen::Index y, Eigen::Index x) {
                return (down ? y : x) % 2 == 1 ? 1.0F : -1.0F;
            });
            const auto here = [&](auto& plane) { return view(plane).block(area.y, area.x, area.height, area.width); };
            const auto next = [&](auto& plane) {
                return view(plane).block(area.y + down, area.x + right, area.height, area.width);
            };
            float excess = 0;
            for (const Plane& plane : output) excess += (between * (next(plane) - here(plane)).abs()).sum();
            loss += std::abs(excess) / (count * typical_step);
            const float slope = std::copysign(weight / (count * typical_step), excess);
            for (size_t c = 0; c < output.size(); ++c) {
                const Grid push = between * (next(output[c]) - here(output[c])).sign() * slope;
                next(gradient[c]) += push;
                here(gradient[c]) -= push;
            }
        }
    }
    return loss;
}

}  // namespace

double crop_loss(const Planes& target, const Planes& output, const Objective& objective, const Lpips* lpips,
                 Planes& gradient) {
    double loss = pixel_loss(target, output, objective.pixel, gradient);
    if (objective.grid > 0) loss += objective.grid * grid_loss(target, output, objective.grid, gradient);
    if (objective.perceptual > 0)
        loss += objective.perceptual * lpips->distance(target, output, objective.perceptual, gradient);
    return loss;
}

}  // namespace texup
