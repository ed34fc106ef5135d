#include "train/fit.hpp"

#include <cmath>

namespace texup {

Fit::Fit(const Model& start, const Recipe& recipe, const Dataset& dataset, const Lpips* lpips)
    : dataset_(dataset),
      lpips_(lpips),
      reductions_(recipe.reductions),
      weight_(recipe.objective.perceptual),
      best_(start),
      before_(score(start)),
      after_(before_) {}

Fit::Scores Fit::score(const Model& model) const {
    constexpr size_t sample = 32;
    return {validate(model, std::span(dataset_.fitted).first(std::min(sample, dataset_.fitted.size())), reductions_,
                     lpips_),
            validate(model, dataset_.held_out, reductions_, lpips_)};
}

Validation Fit::observe(const Model& candidate) {
    const Scores now = score(candidate);
    const auto no_worse = [](const Validation& after, const Validation& before) {
        constexpr double visible_grid = 1.35;
        return after.psnr >= before.psnr && after.lpips <= before.lpips &&
               after.grid <= std::max(before.grid + 0.1, visible_grid);
    };
    const bool better =
        weight_ > 0 ? now.held_out.lpips < after_.held_out.lpips : now.held_out.psnr > after_.held_out.psnr;
    if (better && no_worse(now.fitted, before_.fitted) && no_worse(now.held_out, before_.held_out)) {
        best_ = candidate;
        after_ = now;
        improved_ = true;
    }
    // Spare PSNR is spent on LPIPS. Doubling the weight costs about 0.3 dB.
    constexpr double margin = 0.015, per_decibel = 2;
    const double spare =
        std::min(now.fitted.psnr - before_.fitted.psnr, now.held_out.psnr - before_.held_out.psnr) - margin;
    weight_ *= static_cast<float>(std::exp(std::clamp(spare * per_decibel, -0.5, 0.5)));
    return now.held_out;
}

std::vector<std::string> Fit::report() const {
    return {"fitted    before  " + describe(before_.fitted), "fitted    after   " + describe(after_.fitted),
            "held out  before  " + describe(before_.held_out), "held out  after   " + describe(after_.held_out),
            improved_ ? "keeping the best model that was no worse on either"
                      : "no model was better on both: keeping the one it started from"};
}

void Fit::save(TensorFile& checkpoint) const {
    checkpoint.tensors["fit.weight"] = {{1}, {weight_}};
    if (improved_) checkpoint.tensors["fit.best"] = {{best_.weights.size()}, best_.weights};
}

void Fit::resume(const TensorFile& checkpoint) {
    weight_ = checkpoint.values("fit.weight", {1})[0];
    improved_ = checkpoint.tensors.contains("fit.best");
    if (!improved_) return;
    best_.weights = checkpoint.values("fit.best", {best_.weights.size()});
    best_.recipe = checkpoint.text("recipe");
    after_ = score(best_);
}

}  // namespace texup
