#include "train/descent.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/random.hpp"

namespace texup {
namespace {

float rate_at(int step, const Recipe& recipe) {
    constexpr double final_rate = 1e-6, warm_up_steps = 50;
    const double cosine = 0.5 + 0.5 * std::cos(std::numbers::pi * (step - 1) / recipe.steps);
    const double rate = recipe.schedule == Schedule::cosine ? std::lerp(final_rate, recipe.rate, cosine) : recipe.rate;
    // SOAP's basis is poor until it has seen some gradients.
    return static_cast<float>(recipe.optimizer == Method::soap ? rate * std::min(1.0, step / warm_up_steps) : rate);
}

}  // namespace

void randomise(Network& network, uint64_t seed) {
    Random random(seed);
    for (const Layer& layer : std::span(network.layers).first(network.layers.size() - 1)) {
        const float bound = 1 / std::sqrt(static_cast<float>(layer.inputs));
        for (size_t i = layer.offset; i < layer.end(); ++i) network.weights[i] = random.between(-bound, bound);
    }
}

Descent::Descent(const TensorFile& start, uint64_t data_fingerprint) {
    const Bytes bytes = serialise(start);
    identity_ = fmt::format("{:016x}", XXH3_64bits_withSeed(bytes.data(), bytes.size(), data_fingerprint));
}

void Descent::take_step(Network& network, std::span<const float> gradient, double loss, const Recipe& recipe) {
    ++step_;
    optimize(network, gradient, recipe.optimizer, step_, rate_at(step_, recipe), optimizer_);
    if (!std::isfinite(loss) ||
        !std::ranges::all_of(network.weights, [](float weight) { return std::isfinite(weight); })) {
        fail<Diverged>("training diverged at step {}; try a lower --rate", step_);
    }
}

TensorFile Descent::checkpoint(TensorFile model) const {
    model.metadata["run"] = identity_;
    model.metadata["step"] = std::to_string(step_);
    model.tensors.insert(optimizer_.begin(), optimizer_.end());
    return model;
}

void Descent::resume(const TensorFile& checkpoint) {
    if (checkpoint.text("run") != identity_) {
        fail("it is from a run with other options or textures; repeat that run, or delete this file to start anew");
    }
    step_ = checkpoint.number("step");
    optimizer_ = checkpoint.tensors;
    std::erase_if(optimizer_, [](const auto& entry) { return !entry.first.starts_with("optimizer."); });
}

}  // namespace texup
