#pragma once

#include <map>
#include <optional>
#include <set>

#include "metrics/lpips.hpp"

namespace texup {

// The last three are of the worst place: a texel's error in steps of 255, a tile's PSNR, and a normal's angle.
enum class Metric { psnr, ssim, flip, lpips, grid, angle, error, tile_psnr, worst_angle };
constexpr auto names(Metric) {
    return std::array{"psnr", "ssim", "flip", "lpips", "grid", "angle", "error", "tile_psnr", "worst_angle"};
}
constexpr std::array all_metrics{Metric::psnr,  Metric::ssim,  Metric::flip,      Metric::lpips,      Metric::grid,
                                 Metric::angle, Metric::error, Metric::tile_psnr, Metric::worst_angle};

// As in prose: "PSNR", "grid".
std::string label_of(Metric metric);
std::string format_score(Metric metric, double value);

constexpr bool is_psnr(Metric metric) { return metric == Metric::psnr || metric == Metric::tile_psnr; }
constexpr bool is_angle(Metric metric) { return metric == Metric::angle || metric == Metric::worst_angle; }
constexpr bool higher_is_better(Metric metric) { return is_psnr(metric) || metric == Metric::ssim; }

// The least side that a metric can score.
int min_side(Metric metric);

// A metric that does not apply is absent.
struct Scores : std::map<Metric, double> {
    std::map<Metric, Rect> places;  // of those that have one
};

// Takes over each score of `other` that is worse, or NaN.
void keep_worst(Scores& scores, const Scores& other);

struct Scoring {
    std::set<Metric> metrics{all_metrics.begin(), all_metrics.end()};
    std::optional<Lpips> lpips;
};

struct Subject {
    bool normals = false;
    bool hidden_color_counts = true;
};

// Scores two images of one size. Each channel beyond colour and alpha is scored as a grey picture, and the worst
// counts. If either has alpha, they are scored over black and over white too, and the worst counts. `errors` is as in
// flip().
Scores score_images(const Image& reference, const Image& test, const Scoring& scoring, Subject subject,
                    Image* errors = nullptr);

}  // namespace texup
