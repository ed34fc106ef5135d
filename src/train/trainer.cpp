#include "train/trainer.hpp"

#include <xxhash.h>

#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "network/model_file.hpp"

namespace texup {

Model initial_model(const Shape& shape, uint64_t seed) {
    Model model(shape);
    Random random(seed);
    for (const Layer& layer : std::span(model.layers).first(model.layers.size() - 1)) {
        const float bound = 1 / std::sqrt(static_cast<float>(layer.inputs));
        for (size_t i = layer.offset; i < layer.end(); ++i) model.weights[i] = random.between(-bound, bound);
    }
    return model;
}

Trainer::Trainer(Model start, Recipe recipe, const Dataset& dataset, const Lpips* lpips)
    : model_(std::move(start)), recipe_(std::move(recipe)), dataset_(dataset), lpips_(lpips) {
    model_.recipe = to_json(recipe_);
    const Bytes bytes = serialise(to_tensors(model_));
    identity_ = fmt::format("{:016x}", XXH3_64bits_withSeed(bytes.data(), bytes.size(), dataset.fingerprint));
}

float Trainer::rate() const {
    constexpr double final_rate = 1e-6, warm_up_steps = 50;
    const double cosine = 0.5 + 0.5 * std::cos(std::numbers::pi * (step_ - 1) / recipe_.steps);
    const double rate =
        recipe_.schedule == Schedule::cosine ? std::lerp(final_rate, recipe_.rate, cosine) : recipe_.rate;
    // SOAP's basis is poor until it has seen some gradients.
    return static_cast<float>(recipe_.optimizer == Method::soap ? rate * std::min(1.0, step_ / warm_up_steps) : rate);
}

double Trainer::advance() {
    // The batch is cut into parts that fill a chunk, and their gradients are summed in one order.
    const int patches = recipe_.crop * recipe_.crop * 3 / channels(model_.shape);
    const int part_size = std::max(1, Backprop::chunk_columns / patches),
              parts = (recipe_.batch + part_size - 1) / part_size;
    workers_.resize(std::min(parts, thread_count()));
    const int workers = static_cast<int>(workers_.size());
    std::vector<double> losses(workers);
    std::vector<float> gradient(model_.weights.size());
    double loss = 0;
    for (int first = 0; first < parts; first += workers) {
        const int count = std::min(workers, parts - first);
        parallel_for(count, [&](int worker) {
            const int part = first + worker;
            Random random(recipe_.seed, static_cast<uint64_t>(step_ + 1) << 24 | part);
            std::vector<Crop> crops(std::min(part_size, recipe_.batch - part * part_size));
            for (Crop& crop : crops) crop = draw_crop(dataset_.fitted, recipe_, random);
            losses[worker] = workers_[worker].run(model_, crops, recipe_.objective, lpips_);
        });
        for (int worker = 0; worker < count; ++worker) {
            loss += losses[worker] / recipe_.batch;
            const float share = 1 / static_cast<float>(recipe_.batch);
            for (size_t i = 0; i < gradient.size(); ++i) gradient[i] += share * workers_[worker].gradient()[i];
        }
    }
    ++step_;
    optimize(model_, gradient, recipe_.optimizer, step_, rate(), optimizer_);
    if (!std::isfinite(loss) ||
        !std::ranges::all_of(model_.weights, [](float weight) { return std::isfinite(weight); })) {
        fail<Diverged>("training diverged at step {}; try a lower --rate", step_);
    }
    return loss;
}

TensorFile Trainer::checkpoint() const {
    TensorFile file = to_tensors(model_);
    file.metadata["run"] = identity_;
    file.metadata["step"] = std::to_string(step_);
    file.tensors.insert(optimizer_.begin(), optimizer_.end());
    return file;
}

void Trainer::resume(const TensorFile& checkpoint) {
    if (checkpoint.text("run") != identity_) {
        fail("it is from a run with other options or textures; repeat that run, or delete this file to start anew");
    }
    model_ = model_from(checkpoint);
    step_ = std::stoi(checkpoint.text("step"));
    optimizer_ = checkpoint.tensors;
    std::erase_if(optimizer_, [](const auto& entry) { return !entry.first.starts_with("optimizer."); });
}

}  // namespace texup
