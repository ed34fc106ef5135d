#pragma once

#include <map>
#include <optional>
#include <set>

#include "metrics/lpips.hpp"

namespace texup {

enum class Metric { psnr, ssim, flip, lpips, grid, angle };
constexpr auto names(Metric) { return std::array{"psnr", "ssim", "flip", "lpips", "grid", "angle"}; }
constexpr std::array all_metrics{Metric::psnr, Metric::ssim, Metric::flip, Metric::lpips, Metric::grid, Metric::angle};

// As in prose: "PSNR", "grid".
std::string label_of(Metric metric);
std::string format_score(Metric metric, double value);

constexpr bool higher_is_better(Metric metric) { return metric == Metric::psnr || metric == Metric::ssim; }

// The least side that a metric can score.
int min_side(Metric metric);

// A metric that does not apply is absent.
using Scores = std::map<Metric, double>;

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

// Scores the colour channels of two images of one size. If either has alpha, they are scored over black and over white
// too, and the worst counts. `errors` is as in flip().
Scores score_images(const Image& reference, const Image& test, const Scoring& scoring, Subject subject,
                    Image* errors = nullptr);

}  // namespace texup
