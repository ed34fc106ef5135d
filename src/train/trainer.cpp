#include "train/trainer.hpp"

#include "base/parallel.hpp"
#include "network/model_file.hpp"

namespace texup {

Model initial_model(const Shape& shape, uint64_t seed) {
    Model model(shape);
    randomise(model, seed);
    return model;
}

Trainer::Trainer(Model start, Recipe recipe, const Dataset& dataset, const Lpips* lpips)
    : model_(std::move(start)), recipe_(std::move(recipe)), dataset_(dataset), lpips_(lpips) {
    model_.recipe = to_json(recipe_);
    descent_ = Descent(to_tensors(model_), dataset.fingerprint);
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
            Random random(recipe_.seed, static_cast<uint64_t>(step() + 1) << 24 | part);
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
    descent_.take_step(model_, gradient, loss, recipe_);
    return loss;
}

TensorFile Trainer::checkpoint() const { return descent_.checkpoint(to_tensors(model_)); }

void Trainer::resume(const TensorFile& checkpoint) {
    descent_.resume(checkpoint);
    model_ = model_from(checkpoint);
}

}  // namespace texup
