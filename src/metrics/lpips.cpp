#include "metrics/lpips.hpp"

#include <Eigen/Core>

#include "base/error.hpp"
#include "metrics/convolution.hpp"

namespace texup {
namespace {

using Values = Eigen::Map<const Eigen::ArrayXf>;

struct StageShape {
    int index;  // in torchvision's `features`
    bool pooled_first;
    int step;  // texels between its positions
    ConvolutionShape convolution;
};

constexpr std::array<StageShape, 5> alexnet{{{0, false, 4, {3, 64, 11, 4, 2}},
                                             {3, true, 8, {64, 192, 5, 1, 2}},
                                             {6, true, 16, {192, 384, 3, 1, 1}},
                                             {8, false, 16, {384, 256, 3, 1, 1}},
                                             {10, false, 16, {256, 256, 3, 1, 1}}}};
constexpr std::array<float, 3> input_shift{-0.030F, -0.088F, -0.188F}, input_scale{0.458F, 0.448F, 0.450F};
constexpr float tiny = 1e-10F;

// A multiple of every step, and more than any position sees to one side.
constexpr int tile_margin = 96, lpips_tile_side = 1024;

struct Stage {
    FeatureMap input, output;
};

FeatureMap normalised_input(const Planes& planes) {
    FeatureMap map(planes[0].width(), planes[0].height(), 3);
    for (size_t c = 0; c < 3; ++c) {
        const Plane& plane = planes[planes.size() < 3 ? 0 : c];
        for (size_t i = 0; i < plane.size(); ++i) {
            map.values[3 * i + c] = (2 * plane[i] - 1 - input_shift[c]) / input_scale[c];
        }
    }
    return map;
}

int positions_along(int size, size_t last_stage) {
    size = (size - 7) / 4 + 1;
    for (size_t s = 0; s <= last_stage; ++s) size = alexnet[s].pooled_first ? (size - 1) / 2 : size;
    return size;
}

// The distance at one position. With `gradient`, adds weight × its derivative by `test`.
float distance_at(const Values& reference, const Values& test, const Values& head, float weight = 0,
                  float* gradient = nullptr) {
    const float to_unit = 1 / (test.matrix().norm() + tiny), reference_to_unit = 1 / (reference.matrix().norm() + tiny);
    const auto unit = test * to_unit;
    const auto difference = unit - reference * reference_to_unit;
    if (gradient) {
        const float along = (head * difference * unit).sum();
        Eigen::Map<Eigen::ArrayXf>(gradient, test.size()) +=
            (head * difference - unit * along) * (2 * weight * to_unit);
    }
    return (head * difference.square()).sum();
}

}  // namespace

struct Lpips::Network {
    std::vector<Convolution> convolutions;
    std::vector<std::vector<float>> heads;

    std::vector<Stage> run(const Planes& planes) const {
        std::vector<Stage> stages(alexnet.size());
        for (size_t s = 0; s < stages.size(); ++s) {
            stages[s].input = s == 0                    ? normalised_input(planes)
                              : alexnet[s].pooled_first ? max_pool(stages[s - 1].output)
                                                        : stages[s - 1].output;
            stages[s].output = convolutions[s].forward(stages[s].input);
        }
        return stages;
    }

    // The sum over `area` of one stage's positions.
    double sum(size_t s, const FeatureMap& reference, const FeatureMap& test, Rect area, float weight = 0,
               FeatureMap* gradient = nullptr) const {
        double total = 0;
        const int n = test.channels;
        for (int y = area.y; y < std::min(area.y + area.height, test.height); ++y) {
            for (int x = area.x; x < std::min(area.x + area.width, test.width); ++x) {
                total += distance_at({reference.at(x, y), n}, {test.at(x, y), n}, {heads[s].data(), n}, weight,
                                     gradient ? gradient->at(x, y) : nullptr);
            }
        }
        return total;
    }
};

Lpips::Lpips(const TensorFile& weights) {
    auto network = std::make_shared<Network>();
    for (const StageShape& stage : alexnet) {
        const size_t outputs = stage.convolution.outputs, inputs = stage.convolution.inputs,
                     side = stage.convolution.side;
        network->convolutions.emplace_back(
            stage.convolution,
            weights.values(fmt::format("features.{}.weight", stage.index), {outputs, inputs, side, side}),
            weights.values(fmt::format("features.{}.bias", stage.index), {outputs}));
        network->heads.push_back(weights.values(fmt::format("lin{}", network->heads.size()), {outputs}));
    }
    network_ = network;
}

Lpips Lpips::from_file(const Path& path) {
    return about(path.string() + ": LPIPS weights", [&] { return Lpips(read_tensors(path)); });
}

double Lpips::distance(const Pair& pair) const {
    return sum_over_tiles({0, 0, pair.width, pair.height}, lpips_tile_side, [&](Rect tile) {
        const int left = std::min(tile.x, tile_margin), top = std::min(tile.y, tile_margin);
        const Rect seen{tile.x - left, tile.y - top, left + std::min(tile.width + tile_margin, pair.width - tile.x),
                        top + std::min(tile.height + tile_margin, pair.height - tile.y)};
        const std::vector<Stage> reference = network_->run(pair.reference(seen)), test = network_->run(pair.test(seen));
        double total = 0;
        for (size_t s = 0; s < alexnet.size(); ++s) {
            const int step = alexnet[s].step;
            const Rect owned{left / step, top / step, lpips_tile_side / step, lpips_tile_side / step};
            total += network_->sum(s, reference[s].output, test[s].output, owned) / positions_along(pair.width, s) /
                     positions_along(pair.height, s);
        }
        return total;
    });
}

double Lpips::distance(const Planes& reference, const Planes& test, float weight, Planes& gradient) const {
    const std::vector<Stage> wanted = network_->run(reference), stages = network_->run(test);
    const FeatureMap& last = stages.back().output;
    FeatureMap flow(last.width, last.height, last.channels);
    double total = 0;
    for (size_t s = stages.size(); s-- > 0;) {
        const FeatureMap& output = stages[s].output;
        const auto positions = static_cast<float>(output.width * output.height);
        total +=
            network_->sum(s, wanted[s].output, output, {0, 0, output.width, output.height}, weight / positions, &flow) /
            positions;
        flow = network_->convolutions[s].backward(stages[s].input, output, std::move(flow));
        if (alexnet[s].pooled_first) flow = max_pool_backward(stages[s - 1].output, stages[s].input, flow);
    }
    for (size_t c = 0; c < 3; ++c) {
        for (size_t i = 0; i < gradient[c].size(); ++i) gradient[c][i] += flow.values[3 * i + c] * 2 / input_scale[c];
    }
    return total;
}

}  // namespace texup
