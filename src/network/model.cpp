#include "network/model.hpp"

#include <limits>

#include "base/names.hpp"
#include "network/kernels.hpp"

namespace texup {
namespace {

constexpr int max_blocks = 16, max_deep_width = 256;

void check(const Shape& shape) {
    if (shape.window < 1 || shape.window > max_window || shape.window % 2 == 0) {
        fail("the window must be odd and from 1 to {}, not {}", max_window, shape.window);
    }
    if (shape.width < 1 || shape.width > max_width)
        fail("the width must be from 1 to {}, not {}", max_width, shape.width);
    if (shape.blocks < 0 || shape.blocks > max_blocks) {
        fail("the blocks must number from 0 to {}, not {}", max_blocks, shape.blocks);
    }
    if (shape.form == Form::deep) {
        if (shape.scale != 2 && shape.scale != 4) fail("the deep form's scale is 2 or 4, not {}", shape.scale);
        if (shape.width % column_step != 0 || shape.width > max_deep_width || shape.base != Base::bilinear) {
            fail("the deep form needs a bilinear base, and a width that is a multiple of {}, up to {}", column_step,
                 max_deep_width);
        }
    } else if (shape.scale != 2) {
        fail("the {} form's scale is 2, not {}", name_of(shape.form), shape.scale);
    }
    if (shape.form != Form::paper && (shape.window == 1 || shape.base == Base::none)) {
        fail("the {} form sees no brightness, so it needs a base image and a window of 3 or more", name_of(shape.form));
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
    const bool paper = shape.form == Form::paper, deep = shape.form == Form::deep;
    const int window = deep ? 3 : 1, seen = window * window * shape.width;
    add({"input", channels(shape) * shape.window * shape.window + hint_count(shape), shape.width, paper, false,
         shape.form == Form::centred ? 0 : -unbounded, unbounded});
    for (int block = 0; block < shape.blocks; ++block) {
        if (deep) {
            add({fmt::format("block{}", block), seen, shape.width, false, false, -unbounded, unbounded, window, true});
            continue;
        }
        add({fmt::format("block{}.inner", block), seen, shape.width, paper, false, 0, unbounded});
        add({fmt::format("block{}.outer", block), seen, shape.width, paper, true, 0, paper ? 1 : unbounded});
    }
    add({"output", seen, shape.scale * shape.scale * channels(shape), paper, false, -unbounded, unbounded, window});
}

void check_is_patch_model(const Model& model) {
    if (inner_halo(model.shape) == 0) return;
    fail(
        "each result of this model depends on {0}×{0} texels, and a sampler or a shader runs one small patch; use "
        "sharp or "
        "faithful there, or upscale the file ahead of time",
        2 * halo(model.shape) + 1);
}

int64_t multiply_adds(const Model& model) {
    int64_t sum = 0;
    for (const Layer& layer : model.layers) sum += static_cast<int64_t>(layer.inputs) * layer.outputs;
    return sum * 3 / channels(model.shape);
}

}  // namespace texup
