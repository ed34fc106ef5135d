#include "temporal/accumulator.hpp"

namespace texup::temporal {

const Grid<Light>& Accumulator::add(const Frame& frame, Tape* tape) {
    const int width = enlarged(frame.color.width, settings_.scale),
              height = enlarged(frame.color.height, settings_.scale);
    const Evidence& evidence = examiner_.examine(frame, history_);
    cut_ = evidence.cut;
    next_.color.resize(width, height);
    shown_.resize(width, height);
    next_.state.resize(width, height);
    const int across = (width + run_length - 1) / run_length;
    std::optional<Gatherer> untaped;
    std::optional<Gatherer>& gatherer = tape ? tape->gatherer : untaped;
    if (tape) {
        tape->evidence = evidence;
        tape->runs.resize(static_cast<size_t>(across) * height);
    }
    gatherer.emplace(tape ? tape->evidence : evidence, history_, width, height, settings_.jittered);

    constexpr int band = 16;
    parallel_for((height + band - 1) / band, [&](int index) {
        Run scratch;
        for (int i = index * band * across; i < std::min(height, (index + 1) * band) * across; ++i) {
            Run& run = tape ? tape->runs[i] : scratch;
            run.left = i % across * run_length;
            run.y = i / across;
            run.count = std::min(run_length, width - run.left);
            make(*gatherer, run);
        }
    });
    if (!tape) {
        examiner_.redraw_wires(shown_);
        examiner_.redraw_wires(next_.color);
    }
    std::swap(history_, next_);
    return tape ? history_.color : shown_;
}

void Accumulator::make(const Gatherer& gatherer, Run& run) {
    const std::span pixels = std::span(run.pixels).first(run.count);
    gatherer.gather(run.left, run.y, pixels);
    Light *color = &next_.color(run.left, run.y), *state = &next_.state(run.left, run.y),
          *shown = &shown_(run.left, run.y);
    if (settings_.method == Method::learned) {
        Mixer& mixer = run.mixer ? *run.mixer : run.mixer.emplace(*settings_.model);
        mixer.run(pixels, gatherer);
        with_wide_code<Rounding::fused>([&] {
            for (int i = 0; i < run.count; ++i) blend(pixels[i], mixer.mix(i), color[i], state[i]);
        });
    } else {
        // Apart, so that one pixel's divisions need not wait for another's.
        std::array<Mix, run_length> mixes;
        std::ranges::transform(pixels, mixes.begin(), mix_by_rule);
        for (int i = 0; i < run.count; ++i) blend(pixels[i], mixes[i], color[i], state[i]);
    }
    for (int i = 0; i < run.count; ++i) steady(pixels[i], color[i], shown[i]);
}

uint64_t Accumulator::bytes_needed(int width, int height, double scale) {
    constexpr double for_a_sample = 500, for_a_pixel = 130;
    return static_cast<uint64_t>(1.0 * width * height * (for_a_sample + for_a_pixel * scale * scale));
}

}  // namespace texup::temporal
