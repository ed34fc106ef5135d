#include "train/backprop.hpp"

#include "train/descent.hpp"

namespace texup {
namespace {

constexpr int columns = Backprop::chunk_columns;

// Patches that are neighbours both in a crop's row and in a chunk.
struct Run {
    size_t crop;
    int first_channel, x, y;
    int column, count;
};

std::vector<std::vector<Run>> runs_by_chunk(const Model& model, std::span<const Crop> crops) {
    const int side = crops[0].target[0].width() / 2;
    std::vector<std::vector<Run>> chunks;
    int column = 0;
    for (size_t crop = 0; crop < crops.size(); ++crop) {
        for (int channel = 0; channel < 3; channel += channels(model.shape)) {
            for (int done = 0; done < side * side;) {
                if (column == 0) chunks.emplace_back();
                const int count = std::min(side - done % side, columns - column);
                chunks.back().push_back({crop, channel, done % side, done / side, column, count});
                done += count;
                column = (column + count) % columns;
            }
        }
    }
    return chunks;
}

// Calls visit(index in the network's result, texel) for every output of a chunk.
template <class Visit>
void for_each_output(const Model& model, std::span<const Run> runs, std::span<Planes> images, Visit visit) {
    for (const Run& run : runs) {
        for (int row = 0; row < 4 * channels(model.shape); ++row) {
            float* texel =
                &images[run.crop][run.first_channel + row / 4].at(2 * run.x + row % 2, 2 * run.y + row / 2 % 2);
            for (int i = 0; i < run.count; ++i, texel += 2) visit(row * columns + run.column + i, *texel);
        }
    }
}

// Soft input has the most grain to get back. On compressed input, LPIPS would reward sharpening the artefacts.
float perceptual_share(Reduction reduction) {
    return reduction == Reduction::bicubic ? 1 : reduction >= Reduction::jpeg90 ? 0 : 0.3F;
}

}  // namespace

double Backprop::run(const Model& model, std::span<const Crop> crops, const Objective& objective, const Lpips* lpips) {
    const std::vector<std::vector<Run>> runs = runs_by_chunk(model, crops);
    while (chunks_.size() < runs.size()) chunks_.emplace_back(model, columns);
    if (deltas_.empty()) deltas_ = chunks_[0].values;
    const int side = 2 * halo(model.shape) + 1, area = side * side;
    std::vector<const float*> taps(static_cast<size_t>(channels(model.shape)) * area);
    patches_.resize(taps.size() * columns);
    for (size_t i = 0; i < taps.size(); ++i) taps[i] = &patches_[i * columns];

    const Plane& like = crops[0].target[0];
    std::vector<Planes> outputs(crops.size(), Planes(3, Plane(like.width(), like.height()))), slopes = outputs;
    for (size_t chunk = 0; chunk < runs.size(); ++chunk) {
        for (const Run& run : runs[chunk]) {
            float* target = &patches_[run.column];
            for (int c = 0; c < channels(model.shape); ++c) {
                const Plane& plane = crops[run.crop].input[run.first_channel + c];
                for (int y = 0; y < side; ++y) {
                    for (int x = 0; x < side; ++x, target += columns)
                        std::copy_n(plane.row(run.y + y) + run.x + x, run.count, target);
                }
            }
        }
        forward(model, active_kernels(), taps, chunks_[chunk]);
        const float* result = chunks_[chunk].result(0);
        for_each_output(model, runs[chunk], outputs, [&](int i, float& texel) { texel = result[i]; });
    }

    double loss = 0;
    for (size_t i = 0; i < crops.size(); ++i) {
        Objective own = objective;
        own.perceptual *= perceptual_share(crops[i].reduction);
        loss += crop_loss(crops[i].target, outputs[i], own, lpips, slopes[i]);
    }

    gradient_.assign(model.weights.size(), 0);
    for (size_t chunk = 0; chunk < runs.size(); ++chunk) {
        const Activations& activations = chunks_[chunk];
        const float* result = activations.result(0);
        std::ranges::fill(deltas_.back(), 0.0F);
        for_each_output(model, runs[chunk], slopes, [&](int i, float slope) {
            deltas_.back()[i] = result[i] > activations.low[i] && result[i] < activations.high[i] ? slope : 0;
        });
        backpropagate(model, activations.values, deltas_, columns, gradient_);
    }
    return loss;
}

}  // namespace texup
