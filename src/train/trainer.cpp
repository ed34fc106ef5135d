#include "train/trainer.hpp"

#include "base/parallel.hpp"
#include "network/model_file.hpp"

namespace texup {

Model initial_model(const Shape& shape, uint64_t seed) {
    Model model(shape);
    randomise(model, seed);
    return model;
}

Model rescaled(const Model& model, int scale) {
    Shape shape = model.shape;
    shape.scale = scale;
    Model result(shape);
    const Layer& last = result.layers.back();
    std::copy_n(model.weights.begin(), last.offset, result.weights.begin());
    // Each new output is the mean of the old ones that lie under it.
    const int from = model.shape.scale, fine = std::max(from, scale);
    const float share = static_cast<float>(scale * scale) / static_cast<float>(fine * fine);
    const auto row_of = [fine](int i, int side) -> size_t {
        return (i / fine / fine * side + i / fine % fine * side / fine) * side + i % fine * side / fine;
    };
    for (int i = 0; i < channels(shape) * fine * fine; ++i) {
        for (size_t k = 0; k < static_cast<size_t>(last.inputs); ++k) {
            result.weights[last.offset + row_of(i, scale) * last.inputs + k] +=
                share * model.weights[last.offset + row_of(i, from) * last.inputs + k];
        }
    }
    std::copy(model.weights.data() + model.layers.back().bias_offset(), model.weights.data() + model.weights.size(),
              result.weights.data() + last.bias_offset());
    return result;
}

Trainer::Trainer(Model start, Recipe recipe, const Dataset& dataset, const Lpips* lpips)
    : model_(std::move(start)), recipe_(std::move(recipe)), dataset_(dataset), lpips_(lpips) {
    model_.recipe = to_json(recipe_);
    descent_ = Descent(to_tensors(model_), dataset.fingerprint);
}

double Trainer::advance() {
    // The batch is cut into parts, and their gradients are summed in one order.
    const int part_size = Backprop::crops_at_once(model_.shape, recipe_.crop),
              parts = (recipe_.batch + part_size - 1) / part_size;
    const Arranged network(model_);
    const Objective objective = step() < recipe_.lead ? Objective{recipe_.objective.pixel} : recipe_.objective;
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
            losses[worker] = workers_[worker].run(network, crops, objective, lpips_);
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
