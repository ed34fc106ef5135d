#include "catch.hpp"

#include "train/descent.hpp"
#include "train/temporal/clip.hpp"
#include "train/temporal/unroll.hpp"

using namespace texup;

namespace {

// Smooth waves that drift, with noise, so that the clamps seldom bite.
temporal::Clip drifting_waves(int frames, Random& random) {
    using namespace temporal;
    constexpr int side = 12;
    const Point velocity(0.31F, -0.17F);
    Clip clip;
    for (int time = 0; time < frames; ++time) {
        const auto light = [&](const Point& place) -> Light {
            const Point at = place - velocity * static_cast<float>(time);
            const float wave = 0.4F + 0.15F * (std::sin(1.3F * at.x()) + std::sin(0.9F * at.y() + 0.5F * at.x()));
            return {wave, 0.8F * wave, 0.9F - wave, 1};
        };
        Frame& frame = clip.frames.emplace_back(Frame{{side, side}, {side, side}, halton_jitter(time, 2)});
        for (int i = 0; i < side * side; ++i) {
            frame.color.cells[i] = light(point(i % side, i / side) + 0.5F - frame.jitter);
            frame.color.cells[i].head<3>() += random.between(-0.03F, 0.03F);
            frame.geometry.cells[i] = {-velocity, 1, i % side < 3 ? 0.3F : 0};
        }
        clip.references.push_back(supersampled(2 * side, [&](const Point& at) { return light(at / 2); }));
    }
    return clip;
}

}  // namespace

TEST_CASE("Halton jitter has FSR 2's values and period") {
    using temporal::halton_jitter;
    CHECK(halton_jitter(0, 2).isApprox(temporal::Point(0, 1 / 3.0F - 0.5F)));
    CHECK(halton_jitter(4, 2).isApprox(temporal::Point(0.625F - 0.5F, 7 / 9.0F - 0.5F)));
    for (const auto& [scale, phases] : {std::pair{1.0, 8}, {1.5, 18}, {1.7, 23}, {2.0, 32}, {3.0, 72}})
        CHECK((halton_jitter(phases + 3, scale) == halton_jitter(3, scale)).all());
}

TEST_CASE("The gradient through time agrees with finite differences") {
    using namespace temporal;
    Random random(3);
    const Clip clip = drifting_waves(5, random);
    BlendModel model(8);
    randomise(model, 1);
    for (size_t i = model.layers.back().offset; i < model.weights.size(); ++i)
        model.weights[i] = random.between(-0.3F, 0.3F);
    Unroller unroller;
    const auto loss = [&] {
        Accumulator accumulator({temporal::Method::learned, 2, true, &model});
        return unroller.run(model, accumulator, clip.frames, clip.references);
    };
    loss();
    const std::vector<float> gradient = unroller.gradient();
    for (const Layer& layer : model.layers) {
        double wrong = 0, size = 0;
        for (size_t i = layer.offset; i < layer.end(); ++i) {
            constexpr float step = 4e-3F;
            const float start = model.weights[i];
            model.weights[i] = start + step;
            const double above = loss();
            model.weights[i] = start - step;
            const double slope = (above - loss()) / (2 * step);
            model.weights[i] = start;
            wrong += (slope - gradient[i]) * (slope - gradient[i]);
            size += slope * slope;
        }
        // The paths that it leaves out make up the rest.
        CHECK(std::sqrt(wrong / size) < 0.05);
    }
}

TEST_CASE("Any frames give finite light, and opaque stays opaque") {
    using namespace temporal;
    const BlendModel model = load_blend_model({});
    const std::array odd{NAN, HUGE_VALF, -HUGE_VALF, 3e38F, -3e38F, 1e-42F, 0.0F, 1e4F, -7.0F};
    for (int seed = 0; seed < 150; ++seed) {
        Random random(seed);
        const auto any = [&](float low, float high) {
            return random.below(2 + seed) == 0 ? odd[random.below(odd.size())] : random.between(low, high);
        };
        const int width = 1 + random.below(40), height = 1 + random.below(8);
        Accumulator accumulator({static_cast<temporal::Method>(seed % 3), random.between(1, 3), seed % 5 > 0, &model});
        for (int time = 0; time < 6; ++time) {
            Frame frame{{width, height}, {width, height}, {random.between(-1, 1), random.between(-1, 1)}};
            for (Light& light : frame.color.cells) light = {any(0, 1), any(0, 1), any(0, 1), 1};
            for (Geometry& sample : frame.geometry.cells)
                sample = {{any(-0.6F, 0.6F), any(-0.6F, 0.6F)}, any(1, 2), any(-5, 1)};
            REQUIRE(std::ranges::all_of(accumulator.add(frame).cells,
                                        [](const Light& light) { return light.allFinite() && light[3] == 1; }));
        }
    }
}

TEST_CASE("The network in integers stays within its stated error, even on the inputs that give the largest sums") {
    using namespace temporal;
    for (const Kernels* kernels : supported_kernels()) {
        for (int seed = 0; seed < 12; ++seed) {
            Random random(seed);
            BlendModel model = seed == 0 ? load_blend_model({}) : BlendModel(4 * seed);
            if (seed > 0) std::ranges::generate(model.weights, [&] { return random.between(-0.5F, 0.5F); });
            if (!IntegerModel::suits(model, *kernels)) continue;
            std::vector<AlignedFloats> values = layer_values(model, run_length);
            for (int i = 0; i < blend_inputs * run_length; ++i) {
                const int feature = i % run_length / 2;
                const float weight =
                    feature < model.layers[0].outputs ? model.weights[feature * blend_inputs + i / run_length] : 0;
                values[0][i] = weight == 0 ? random.between(-1, 1) : std::copysign(1.0F, i % 2 ? weight : -weight);
            }
            run_layers(model, *kernels, values, run_length);
            const IntegerModel integers(model);
            AlignedFloats outputs(values.back().size());
            kernels->run_integers(integers.run(run_length, values[0].data(), outputs.data()));
            CHECK(integers.error() < 0.03F);
            for (size_t i = 0; i < outputs.size(); ++i)
                REQUIRE(std::abs(std::clamp(outputs[i], -largest_output, largest_output) - values.back()[i]) <
                        2 * integers.error());
        }
    }
}

TEST_CASE("A model whose weights are too large for integers still gives its own picture") {
    using namespace temporal;
    Random random(5);
    const Clip clip = drifting_waves(4, random);
    const BlendModel usual = load_blend_model({});
    // The first feature is never above zero, so the weights that take it count for nothing.
    std::array models{usual, usual};
    for (BlendModel& model : models) model.weights[model.layers[0].bias_offset()] = -100;
    const Layer& hidden = usual.layers[1];
    for (int output = 0; output < hidden.outputs; ++output)
        models[1].weights[hidden.offset + output * hidden.inputs] = 1e4F;
    Accumulator small({temporal::Method::learned, 2, true, &models[0]}),
        large({temporal::Method::learned, 2, true, &models[1]});
    for (const Frame& frame : clip.frames) {
        const Grid<Light>&expected = small.add(frame), &found = large.add(frame);
        for (size_t i = 0; i < found.cells.size(); ++i)
            REQUIRE((found.cells[i] - expected.cells[i]).abs().maxCoeff() < 1e-3F);
    }
}
