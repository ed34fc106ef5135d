// Compares the GPU module with the oracle, and with --time also times it on 2048² RGB. Needs no image library.
#include <chrono>

#include "../unit/oracle.hpp"
#include "base/names.hpp"
#include "gpu/gpu.hpp"
#include "network/forward.hpp"
#include "network/model_file.hpp"

namespace {

using namespace texup;

bool agrees(const GpuModule& module, const std::string& name, const Model& model, Products products, Random& random) {
    const GpuStream stream = module.open(model, products);
    double worst = 0;
    // The second size makes the buffers grow, and the last block of each is partly empty.
    for (const auto& [width, height] : {std::pair{1, 1}, {multiply_adds(model) > 50000 ? 11 : 37, 9}, {3, 5}}) {
        Planes source = oracle::noise(width + 2 * halo(model.shape), height + 2 * halo(model.shape), 3, random);
        for (float& value : source[1].values()) value = std::round(value);  // flat areas, where the limiter acts
        const Planes hints = oracle::random_hints(source, random);
        const double error =
            oracle::largest_error(model, source, hints, enlarge_groups(source, hints, model.shape, stream));
        if (std::isnan(error) || error > worst) worst = error;
        if (model.shape.form != Form::centred) continue;
        for (size_t i = 0; i < source[0].size(); ++i) source[0][i] = 0.5F * source[1][i] + 0.15F * source[0][i];
        const Planes colors = enlarge_groups(source, hints, model.shape, stream, Channels::rgb),
                     expected = cpu_runner(model, active_kernels(), {Products::fp32, Channels::rgb})(source, hints);
        for (size_t i = 0; i < colors[0].size(); ++i) {
            if (const double apart = std::abs(colors[0][i] - expected[0][i]); std::isnan(apart) || apart > worst)
                worst = apart;
        }
    }
    fmt::print("{}: largest error {:.1e} with {} products\n", name, worst, name_of(products));
    return worst < (products == Products::fast ? 1.0 / 255 : 1e-4);
}

void time_model(const Gpu& gpu, const std::string& name, Products products, Random& random) {
    constexpr int side = 2048;
    const Model model = load_model(name, 4);
    const Planes source = oracle::noise(side + 2 * halo(model.shape), side + 2 * halo(model.shape), 3, random);
    const Planes hints = oracle::random_hints(source, random);
    const GpuStream stream = gpu.module().open(model, products);
    double kernel = HUGE_VAL, whole = HUGE_VAL;
    for (int run = 0; run < 3; ++run) {
        double in_kernel = 0;
        std::chrono::duration<double> with_copies{};
        enlarge_groups(source, hints, model.shape, [&](std::span<const Plane* const> group, std::span<Plane> target) {
            const auto start = std::chrono::steady_clock::now();
            in_kernel += stream(group, target);
            with_copies += std::chrono::steady_clock::now() - start;
        });
        kernel = std::min(kernel, in_kernel);
        whole = std::min(whole, with_copies.count());
    }
    fmt::print("{}, {}: kernel {:.2f} ms, {:.0f}% of the fp32 peak; with copies {:.2f} ms\n", name, name_of(products),
               1e3 * kernel,
               100.0 * side * side * static_cast<double>(multiply_adds(model)) / kernel / gpu.devices()[0].peak,
               1e3 * whole);
}

}  // namespace

int main(int count, char** arguments) try {
    const Gpu gpu;
    fmt::print("{}, through {}\n", gpu.devices()[0].name, gpu.module().runtime);
    Random random(1);
    int wrong = 0;
    // Only CUDA's fast products differ.
    std::vector all_products{Products::fp32};
    if (std::string_view(gpu.module().runtime) == "CUDA") all_products.push_back(Products::fast);
    const auto check = [&](const std::string& name, const Model& model) {
        for (const Products products : all_products) wrong += !agrees(gpu.module(), name, model, products, random);
    };
    for (const ShippedModel& shipped : shipped_models()) {
        const std::string name(shipped.name);
        for (const Model& model : load_models(name)) check(name, model);
    }
    for (const Shape& shape :
         {Shape{Form::centred, 9, 13, 2, Base::bicubic}, Shape{Form::centred, 5, 32, 1, Base::bicubic},
          Shape{Form::centred, 3, 1024, 0}, Shape{Form::paper, 1, 1, 1, Base::none}, Shape{Form::paper, 9, 30, 1},
          Shape{Form::deep, 7, 16, 2, Base::bilinear, 4}}) {
        check(fmt::format("window {}, width {}", shape.window, shape.width), oracle::random_model(shape, random));
    }
    if (count > 1 && std::string_view(arguments[1]) == "--time") {
        for (const char* name : {"sharp", "best", "paper"}) {
            for (const Products products : all_products) time_model(gpu, name, products, random);
        }
    }
    if (wrong > 0) fail("{} models disagree with the oracle", wrong);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
