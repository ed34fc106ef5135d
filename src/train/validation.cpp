#include "train/validation.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "metrics/simple.hpp"
#include "network/forward.hpp"
#include "network/hints.hpp"
#include "train/reduction.hpp"

namespace texup {

Validation validate(const Model& model, std::span<const Example> examples, std::span<const Reduction> reductions,
                    const Lpips* lpips) {
    constexpr double best_psnr = 78;  // an exact tile must not make the mean infinite
    const Runner enlarge = cpu_runner(model);
    std::vector<Validation> scores(examples.size() * reductions.size());
    parallel_for(static_cast<int>(scores.size()), [&](int i) {
        const Example& example = examples[i / reductions.size()];
        Random random(0, i);
        const auto [small, compression] =
            reduced(example.full, model.shape.scale, reductions[i % reductions.size()], {}, random);
        const Rect rect = small.whole().grown(halo(model.shape));
        Image result(Layout{example.full});
        store(enlarge(load(small, rect), hint_planes(compression, false, rect, small.size(), {})), result, 0, 0);
        const Pair pair = pair_of(example.full, result);
        scores[i] = {std::min(psnr(pair), best_psnr), grid(pair), lpips ? lpips->distance(pair) : 0};
    });
    Validation mean;
    double distance = 0;
    const auto count = static_cast<double>(scores.size());
    for (const Validation& score : scores) {
        mean.psnr += score.psnr / count;
        mean.grid += score.grid / count;
        distance += *score.lpips / count;
    }
    if (lpips) mean.lpips = distance;
    return mean;
}

std::string describe(const Validation& scores) {
    return fmt::format("PSNR {:.2f}{}  grid {:.2f}", scores.psnr,
                       scores.lpips ? fmt::format("  LPIPS {:.4f}", *scores.lpips) : "", scores.grid);
}

}  // namespace texup
