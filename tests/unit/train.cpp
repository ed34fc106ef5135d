#include "catch.hpp"

#include "base/context.hpp"
#include "base/parallel.hpp"
#include "network/model_file.hpp"
#include "oracle.hpp"
#include "train/trainer.hpp"
#include "train/validation.hpp"

using namespace texup;

namespace {

// AlexNet's shapes, with random weights.
Lpips random_lpips(Random& random) {
    TensorFile file;
    const auto add = [&](const std::string& name, const std::vector<size_t>& shape, float low, float high) {
        std::vector<float> values(std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies{}));
        std::ranges::generate(values, [&] { return random.between(low, high); });
        file.tensors[name] = {shape, values};
    };
    constexpr std::array<std::array<size_t, 4>, 5> layers{
        {{0, 64, 3, 11}, {3, 192, 64, 5}, {6, 384, 192, 3}, {8, 256, 384, 3}, {10, 256, 256, 3}}};
    for (size_t i = 0; i < layers.size(); ++i) {
        const auto [index, outputs, inputs, side] = layers[i];
        add(fmt::format("features.{}.weight", index), {outputs, inputs, side, side}, -0.05F, 0.05F);
        add(fmt::format("features.{}.bias", index), {outputs}, 0, 0.1F);
        add(fmt::format("lin{}", i), {outputs}, 0, 1);
    }
    return Lpips(file);
}

// For each tensor, the slope along its own gradient must be that gradient's length, and along a random part of it,
// that part's.
void check_gradient(Model model, const Objective& objective, const Lpips* lpips, int side, Random& random) {
    const int wide = side + 2 * patch_halo(model.shape), scale = model.shape.scale;
    const Rect whole = Rect{0, 0, side, side}.scaled(scale);
    std::vector<Crop> crops(std::min(2, Backprop::crops_at_once(model.shape, 1)));
    for (Crop& crop : crops) {
        crop = {oracle::noise(wide, wide, 3, random),
                {},
                oracle::noise(whole.width, whole.height, 3, random),
                whole.grown(-scale),
                whole};
        if (hint_count(model.shape) > 0) crop.hints = oracle::random_hints(crop.input, random);
    }
    Backprop backprop;
    backprop.run(Arranged(model), crops, objective, lpips);
    const std::vector<float> gradient = backprop.gradient(), start = model.weights;
    for (const Layer& layer : model.layers) {
        for (const auto& [from, to] :
             {std::pair{layer.offset, layer.bias_offset()}, {layer.bias_offset(), layer.end()}}) {
            for (int share = 1; share <= 2 && from < to; ++share) {
                std::vector<float> direction(gradient.size());
                for (size_t i = from; i < to; ++i)
                    direction[i] = i == from || random.below(share) == 0 ? gradient[i] : 0;
                const double length =
                    std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
                const auto loss_at = [&](double step) {
                    for (size_t i = 0; i < start.size(); ++i)
                        model.weights[i] = start[i] + static_cast<float>(step / length) * direction[i];
                    return backprop.run(Arranged(model), crops, objective, lpips);
                };
                CAPTURE(layer.name, from, share);
                constexpr double step = 1e-3;
                CHECK((loss_at(step) - loss_at(-step)) / (2 * step) == Approx(length).epsilon(0.03));
            }
        }
    }
}

Dataset wavy_dataset() {
    Planes planes(3, Plane(64, 64));
    for (const Rect& at : tiles_of({0, 0, 64, 64}, 1)) {
        for (int c = 0; c < 3; ++c)
            planes[c].at(at.x, at.y) = static_cast<float>(0.5 + 0.2 * std::sin(at.x * (0.5 + 0.2 * c)) +
                                                          0.2 * std::sin(at.y * 0.8 + at.x * 0.3));
    }
    Example example{Image(Layout{64, 64, 3})};
    store(planes, example.full, 0, 0);
    return {{example}, {example}};
}

}  // namespace

TEST_CASE("gradients agree with finite differences") {
    Random random(4);
    const Model centred = oracle::random_model({Form::centred, 5, 9, 2, Base::bilinear}, random);
    SECTION("the paper's form and loss") {
        check_gradient(oracle::random_model({Form::paper, 3, 10, 2, Base::bilinear}, random), {PixelLoss::l1}, nullptr,
                       7, random);
    }
    SECTION("PSNR") { check_gradient(centred, {PixelLoss::psnr}, nullptr, 15, random); }
    SECTION("the grid term") { check_gradient(centred, {PixelLoss::l1, 0, 20}, nullptr, 15, random); }
    SECTION("3×3 layers") {
        const int scale = GENERATE(2, 4);
        check_gradient(oracle::random_model({Form::deep, 5, 32, 2, Base::bilinear, scale}, random),
                       {PixelLoss::psnr, 0, 2}, nullptr, 28, random);
    }
    SECTION("LPIPS") {
        const Lpips lpips = random_lpips(random);
        check_gradient(centred, {PixelLoss::l1, 100, 0, GENERATE(0.0F, 0.5F)}, &lpips, 20, random);
    }
}

TEST_CASE("training learns, and gives one result whatever the threads or interruptions") {
    Recipe recipe = recipe_of(Preset::faithful);
    recipe.shape = GENERATE(Shape{}, Shape{Form::deep, 5, 16, 1});
    recipe.optimizer = GENERATE(Method::adam, Method::soap);
    recipe.steps = 80;
    recipe.batch = 5;
    recipe.crop = 12;
    const Dataset dataset = wavy_dataset();
    const Model start = initial_model(recipe.shape, recipe.seed);
    const auto run_to = [](Trainer& trainer, int step, int threads) {
        Context context;
        context.threads = threads;
        const ContextScope scope(context);
        while (trainer.step() < step) trainer.advance();
    };
    Trainer whole(start, recipe, dataset, nullptr), first(start, recipe, dataset, nullptr),
        second(start, recipe, dataset, nullptr);
    run_to(whole, recipe.steps, 1);
    run_to(first, 33, 3);
    second.resume(parse_tensors(serialise(first.checkpoint())));
    run_to(second, recipe.steps, 2);
    CHECK(second.model().weights == whole.model().weights);

    const auto psnr_of = [&](const Model& model) {
        return validate(model, dataset.held_out, std::array{Reduction::box}, nullptr).psnr;
    };
    CHECK(psnr_of(whole.model()) > psnr_of(start) + 3);

    ++recipe.seed;
    CHECK_THROWS_WITH(Trainer(start, recipe, dataset, nullptr).resume(first.checkpoint()), mentions("other options"));
}

TEST_CASE("a 4× model, rescaled to 2×, gives its result halved") {
    Random random(6);
    Model large = oracle::random_model({Form::deep, 5, 16, 1, Base::bilinear, 4}, random);
    for (size_t i = large.layers.back().offset; i < large.weights.size(); ++i) large.weights[i] /= 10;  // not limited
    const Planes source = oracle::noise(14, 12, 3, random), hints = oracle::random_hints(source, random);
    const Model small = rescaled(large, 2);
    const Planes fine = cpu_runner(large)(source, hints), coarse = cpu_runner(small)(source, hints);
    for (const Rect& at : tiles_of({0, 0, coarse[2].width(), coarse[2].height()}, 1)) {
        const Plane block = cropped(fine[2], at.scaled(2));
        CHECK(coarse[2].at(at.x, at.y) == Approx((block[0] + block[1] + block[2] + block[3]) / 4).margin(1e-5));
    }
}
