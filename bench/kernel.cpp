// Times the network alone beside this CPU's multiply-add peak, on one thread and on all. Prints JSON.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/context.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "network/forward.hpp"
#include "network/model_file.hpp"

namespace {

using namespace texup;

constexpr int chains = 12, rounds = 2'000'000;

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

// Independent chains in registers, enough to hide the latency of two units.
template <class Vector>
[[gnu::always_inline]] inline float multiply_add(float seed) {
    Vector sums[chains];
    for (int i = 0; i < chains; ++i) sums[i] = Vector{} + seed * static_cast<float>(i);
    const Vector factor = Vector{} + seed, addend = factor * factor;
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
        for (Vector& sum : sums) sum = sum * factor + addend;
    }
    for (int i = 1; i < chains; ++i) sums[0] += sums[i];
    return sums[0][0] + sums[0][sizeof(Vector) / sizeof(float) - 1];
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] float peak_avx512(float seed) { return multiply_add<Floats16>(seed); }
[[gnu::target("avx2,fma")]] float peak_avx2(float seed) { return multiply_add<Floats8>(seed); }
#endif

// Returns how many it did.
double run_peak() {
    volatile float seed = 0.5F;
    const std::string_view name = active_kernels().name;
#ifdef __x86_64__
    if (name != "portable") seed = name == "avx512" ? peak_avx512(seed) : peak_avx2(seed);
#endif
    if (name == "portable") seed = multiply_add<Floats4>(seed);
    return 1.0 * chains * rounds * (name == "avx512" ? 16 : name == "avx2" ? 8 : 4);
}

// In 10⁹ a second.
double rate(int threads, int pieces, const std::function<double()>& work) {
    Context context;
    context.threads = threads;
    const ContextScope scope(context);
    std::vector<double> done(static_cast<size_t>(pieces) * threads);
    const auto start = std::chrono::steady_clock::now();
    parallel_for(pieces * threads, [&](int i) { done[i] = work(); });
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    return done[0] * static_cast<double>(done.size()) / seconds.count() / 1e9;
}

// On tiles of the size that the command uses, from planes to planes.
double network_rate(const std::string& name, int threads, int tiles) {
    const Model model = load_model(name, 4);
    const int width = 256, height = name == "best" ? 128 : 64;
    Planes tile(3, Plane(width + 2 * halo(model.shape), height + 2 * halo(model.shape)));
    Random random(1);
    for (Plane& plane : tile) std::ranges::generate(plane.values(), [&] { return random.between(0, 1); });
    const Runner run = cpu_runner(model, active_kernels(), {Products::fast});
    const Planes hints(hint_count(model.shape), Plane(tile[0].width(), tile[0].height()));
    return rate(threads, tiles, [&] {
        run(tile, hints);
        return 1.0 * width * height * static_cast<double>(multiply_adds(model));
    });
}

}  // namespace

int main() try {
    prepare_process();
    const int all = thread_count();
    // The best of many turns, so that a busy moment on the host does not fall on one figure alone.
    std::array<std::array<double, 4>, 2> best{};
    for (size_t turn = 0; turn < 20; ++turn) {
        const int threads = turn % 2 == 0 ? 1 : all;
        const std::array rates{rate(threads, 16, run_peak), network_rate("sharp", threads, 32),
                               network_rate("paper", threads, 1), network_rate("best", threads, 1)};
        for (size_t i = 0; i < rates.size(); ++i) best[turn % 2][i] = std::max(best[turn % 2][i], rates[i]);
    }
    fmt::print(R"({{"isa": "{}", "threads": {})", active_kernels().name, all);
    for (const auto& [name, rates] : {std::pair{"one", best[0]}, {"all", best[1]}}) {
        fmt::print(R"(, "{}": {{"peak": {:.1f}, "sharp": {:.1f}, "paper": {:.1f}, "best": {:.1f}}})", name, rates[0],
                   rates[1], rates[2], rates[3]);
    }
    fmt::print("}}\n");
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
