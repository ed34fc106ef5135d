#pragma once

#include "train/validation.hpp"

namespace texup {

// Watches a model being tuned: steers it to keep its PSNR, and remembers the best that it has been.
class Fit {
public:
    // The dataset and `lpips` must outlive it.
    Fit(const Model& start, const Recipe& recipe, const Dataset& dataset, const Lpips* lpips);

    // Scores a candidate, and returns its scores on the tiles held out.
    Validation observe(const Model& candidate);

    float perceptual_weight() const { return weight_; }
    const Model& best() const { return best_; }

    // The scores before and after, a line each.
    std::vector<std::string> report() const;

    void save(TensorFile& checkpoint) const;
    void resume(const TensorFile& checkpoint);

private:
    struct Scores {
        Validation fitted, held_out;
    };
    Scores score(const Model& model) const;

    const Dataset& dataset_;
    const Lpips* lpips_;
    std::vector<Reduction> reductions_;
    float weight_;
    Model best_;
    Scores before_, after_;
    bool improved_ = false;
};

}  // namespace texup
