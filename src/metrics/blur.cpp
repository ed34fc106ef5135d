#include "metrics/blur.hpp"

#include "network/dispatch.hpp"

namespace texup {
namespace {

// A filter is the product of its taps with a matrix whose rows overlap. Up to a vector's worth is written past `count`.
void filter(const float* source, ptrdiff_t step, std::span<const float> taps, float* target, int count) {
    const int columns = (count + column_step - 1) / column_step * column_step;
    active_kernels().multiply(
        {1, static_cast<int>(taps.size()), columns, taps.data(), 0, 1, source, step, target, 0, -HUGE_VALF, HUGE_VALF});
}

}  // namespace

Plane convolved(const Plane& plane, std::span<const float> across, std::span<const float> down) {
    Plane result(plane.width() + 1 - static_cast<int>(across.size()),
                 plane.height() + 1 - static_cast<int>(down.size()));
    Plane row(plane.width(), 1);
    for (int y = 0; y < result.height(); ++y) {
        filter(plane.row(y), plane.width(), down, row.row(0), plane.width());
        filter(row.row(0), 1, across, result.row(y), result.width());
    }
    return result;
}

std::vector<float> gaussian(int radius, double sigma) {
    const Eigen::ArrayXd bell =
        (Eigen::ArrayXd::LinSpaced(2 * radius + 1, -radius, radius).square() / (-2 * sigma * sigma)).exp();
    const Eigen::ArrayXf taps = (bell / bell.sum()).cast<float>();
    return {taps.begin(), taps.end()};
}

}  // namespace texup
