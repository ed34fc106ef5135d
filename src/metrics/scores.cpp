#include "metrics/scores.hpp"

#include "base/error.hpp"
#include "image/srgb.hpp"
#include "metrics/flip.hpp"
#include "metrics/simple.hpp"
#include "metrics/ssim.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

using View = std::function<Planes(Rect)>;

// RGB as stored, or over a grey `background`.
View view_of(const Image& image, std::optional<float> background) {
    return [&image, background](Rect rect) {
        Planes planes = load(image, rect, {Edge::clamp, Edge::clamp});
        for (int c = 0; c < image.colors && background && image.has_alpha; ++c) {
            const Plane& alpha = planes[image.alpha()];
            for (size_t i = 0; i < alpha.size(); ++i)
                planes[c][i] = planes[c][i] * (image.premultiplied ? 1 : alpha[i]) + *background * (1 - alpha[i]);
        }
        planes.resize(image.colors);
        while (planes.size() < 3) planes.push_back(planes[0]);
        return planes;
    };
}

// LPIPS knows display values. This curve squeezes any light into them, and keeps every difference.
View displayed(View reader) {
    return [read = std::move(reader)](Rect rect) {
        Planes planes = read(rect);
        for (Plane& plane : planes) {
            for (float& value : plane.values())
                value = std::copysign(linear_to_srgb(std::abs(value) / (1 + std::abs(value))), value);
        }
        return planes;
    };
}

bool is_opaque(const Image& image) { return !image.has_alpha || channel_ranges(image)[image.alpha()].low >= 1; }

void set(Scores& scores, Metric metric, const Worst& worst) {
    scores[metric] = worst.value;
    scores.places[metric] = worst.place;
}

Scores score_view(const Pair& pair, bool hdr, const Scoring& scoring, Image* errors) {
    const auto wanted = [&](Metric metric) {
        return scoring.metrics.contains(metric) && std::min(pair.width, pair.height) >= min_side(metric);
    };
    Scores scores;
    if (wanted(Metric::psnr)) scores[Metric::psnr] = psnr(pair);
    if (wanted(Metric::error)) set(scores, Metric::error, worst_texel(pair));
    if (wanted(Metric::tile_psnr)) set(scores, Metric::tile_psnr, worst_tile(pair));
    if (wanted(Metric::ssim)) scores[Metric::ssim] = ssim(pair);
    if (wanted(Metric::flip) || errors) scores[Metric::flip] = flip(pair, hdr, errors);
    if (wanted(Metric::grid)) scores[Metric::grid] = grid(pair);
    if (wanted(Metric::lpips) && scoring.lpips) {
        scores[Metric::lpips] = scoring.lpips->distance(
            hdr ? Pair{pair.width, pair.height, displayed(pair.reference), displayed(pair.test)} : pair);
    }
    return scores;
}

}  // namespace

std::string label_of(Metric metric) {
    return std::array{"PSNR", "SSIM", "FLIP", "LPIPS", "grid", "angle", "worst texel", "worst tile", "worst angle"}
        [static_cast<size_t>(metric)];
}

std::string format_score(Metric metric, double value) {
    return fmt::format("{:.{}f}", value, metric == Metric::psnr || metric >= Metric::grid ? 2 : 4);
}

int min_side(Metric metric) {
    return metric == Metric::ssim    ? ssim_window
           : metric == Metric::lpips ? Lpips::min_side
           : metric == Metric::grid  ? 3
                                     : 1;
}

void keep_worst(Scores& scores, const Scores& other) {
    for (const auto& [metric, value] : other) {
        const auto [kept, is_new] = scores.try_emplace(metric, value);
        if (!is_new && !std::isnan(value) && !(higher_is_better(metric) ? value < kept->second : value > kept->second))
            continue;
        kept->second = value;
        if (other.places.contains(metric)) scores.places[metric] = other.places.at(metric);
    }
}

Scores score_images(const Image& reference, const Image& test, const Scoring& scoring, Subject subject, Image* errors) {
    const auto over = [&](std::optional<float> background) {
        return Pair{reference.width, reference.height, view_of(reference, background), view_of(test, background)};
    };
    const bool hdr = is_float(reference.depth) || is_float(test.depth),
               opaque = is_opaque(reference) && is_opaque(test);
    Scores scores;
    if (opaque || (subject.hidden_color_counts && reference.premultiplied == test.premultiplied))
        scores = score_view(over({}), hdr, scoring, errors);
    if (!opaque) {
        for (const float background : {0.0F, 1.0F})
            keep_worst(scores, score_view(over(background), hdr, scoring, errors));
    }
    if (subject.normals) {
        const NormalStatistics normals = normal_statistics(reference);
        if (scoring.metrics.contains(Metric::angle))
            scores[Metric::angle] = mean_angle(over({}), normals.scale, normals.offset);
        if (scoring.metrics.contains(Metric::worst_angle))
            set(scores, Metric::worst_angle, worst_angle(over({}), normals.scale, normals.offset));
    }
    const auto further = [](const Image& image) { return image.channels - image.colors - image.has_alpha; };
    if (further(reference) != further(test))
        fail("the reference has {} channels beyond colour and alpha, and the test {}", further(reference),
             further(test));
    for (int back = further(reference); back > 0; --back) {
        const Image a = with_channels(reference, std::array{reference.channels - back}),
                    b = with_channels(test, std::array{test.channels - back});
        Scores channel = score_images(a, b, scoring, {});
        channel.erase(Metric::grid);
        keep_worst(scores, channel);
    }
    return scores;
}

}  // namespace texup
