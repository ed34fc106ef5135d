#include "network/model.hpp"

#include <limits>

#include "base/error.hpp"

namespace texup {
namespace {

constexpr int max_blocks = 16;

void check(const Shape& shape) {
    if (shape.window < 1 || shape.window > max_window || shape.window % 2 == 0) {
        fail("the window must be odd and from 1 to {}, not {}", max_window, shape.window);
    }
    if (shape.width < 1 || shape.width > max_width)
        fail("the width must be from 1 to {}, not {}", max_width, shape.width);
    if (shape.blocks < 0 || shape.blocks > max_blocks) {
        fail("the blocks must number from 0 to {}, not {}", max_blocks, shape.blocks);
    }
    if (shape.form == Form::centred && (shape.window == 1 || shape.base == Base::none)) {
        fail("the centred form sees no brightness, so it needs a base image and a window of 3 or more");
    }
}

}  // namespace

void Network::add(Layer layer) {
    layer.offset = weights.size();
    weights.resize(layer.end());
    layers.push_back(std::move(layer));
}

Model::Model(const Shape& model_shape) : shape(model_shape) {
    check(shape);
    constexpr float unbounded = std::numeric_limits<float>::infinity();
    const bool paper = shape.form == Form::paper;
    add({"input", channels(shape) * shape.window * shape.window, shape.width, paper, false, paper ? -unbounded : 0,
         unbounded});
    for (int block = 0; block < shape.blocks; ++block) {
        add({fmt::format("block{}.inner", block), shape.width, shape.width, paper, false, 0, unbounded});
        add({fmt::format("block{}.outer", block), shape.width, shape.width, paper, true, 0, paper ? 1 : unbounded});
    }
    add({"output", shape.width, 4 * channels(shape), paper, false, -unbounded, unbounded});
}

int64_t multiply_adds(const Model& model) {
    int64_t sum = 0;
    for (const Layer& layer : model.layers) sum += static_cast<int64_t>(layer.inputs) * layer.outputs;
    return sum * 3 / channels(model.shape);
}

}  // namespace texup
