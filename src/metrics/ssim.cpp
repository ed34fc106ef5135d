#include "metrics/ssim.hpp"

#include "metrics/blur.hpp"

namespace texup {

double ssim(const Pair& pair) {
    constexpr int reach = ssim_window / 2, side = 128;
    constexpr float c1 = 0.01F * 0.01F, c2 = 0.03F * 0.03F;
    const std::vector<float> window = gaussian(reach, 1.5);
    const Rect inside = Rect{0, 0, pair.width, pair.height}.grown(-reach);
    const auto sum_in = [&](Rect tile) {
        const Planes reference = pair.reference(tile.grown(reach)), test = pair.test(tile.grown(reach));
        const auto local_mean = [&](const auto& values) {
            return convolved(plane_of(test[0], values), window, window);
        };
        double total = 0;
        for (size_t c = 0; c < test.size(); ++c) {
            // In sums and differences, less the tile's level, a variance is no small gap between large numbers.
            const auto gap = array_of(reference[c]) - array_of(test[c]);
            const float level = std::clamp(2 * array_of(reference[c]).mean(), 0.0F, 2.0F);
            const auto sum = array_of(reference[c]) + array_of(test[c]) - level;
            const Plane gap_mean = local_mean(gap), gap_square = local_mean(gap.square());
            const Plane sum_mean = local_mean(sum), sum_square = local_mean(sum.square());
            const auto gap_power = array_of(gap_mean).square();
            const auto sum_power = (array_of(sum_mean) + level).square();
            const auto gap_variance = (array_of(gap_square) - gap_power).max(0.0F);
            const auto sum_variance = (array_of(sum_square) - array_of(sum_mean).square()).max(0.0F);
            total += ((1 - 2 * gap_power / (sum_power + gap_power + 2 * c1)) *
                      (1 - 2 * gap_variance / (sum_variance + gap_variance + 2 * c2)))
                         .sum();
        }
        return total / static_cast<double>(test.size());
    };
    return sum_over_tiles(inside, side, sum_in) / inside.width / inside.height;
}

}  // namespace texup
