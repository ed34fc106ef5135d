#include "temporal/accumulator.hpp"

#include <optional>

namespace texup::temporal {

const Grid<Light>& Accumulator::add(const Frame& frame, Tape* tape) {
    const int width = enlarged(frame.color.width, settings_.scale),
              height = enlarged(frame.color.height, settings_.scale);
    const Point zoom = point(width, height) / point(frame.color.width, frame.color.height);
    Past past{width, height, history_.color.floats(), history_.state.floats(), {zoom.x(), zoom.y()}};
    const Evidence& evidence = examiner_.examine(frame, past);
    cut_ = evidence.cut;
    if (cut_) past.color = past.state = nullptr;
    for (Grid<Light>* grid : {&next_.color, &next_.state, &shown_}) grid->resize(width, height);
    const std::vector<Tap> columns = taps_along(frame.color.width, width, frame.jitter.x(), settings_.jittered),
                           rows = taps_along(frame.color.height, height, frame.jitter.y(), settings_.jittered);
    const int across = (width + run_length - 1) / run_length;
    if (tape) {
        tape->evidence = evidence;
        tape->columns = columns;
        tape->rows = rows;
        tape->runs.resize(static_cast<size_t>(across) * height);
    }
    const BlendModel* model = settings_.method == Method::learned ? settings_.model : nullptr;
    // Training needs each layer's exact values.
    std::optional<IntegerModel> integers;
    if (model && !tape && IntegerModel::suits(*model, active_kernels())) integers.emplace(*model);
    // A model with very large weights leaves too few bits for its usual values.
    constexpr float unseen_error = 0.03F;
    if (integers && integers->error() > unseen_error) integers.reset();

    parallel_bands(height, frame_band, [&](int top, int bottom) {
        AlignedFloats pixels(run_length * sizeof(Pixel) / sizeof(float));
        std::vector<AlignedFloats> scratch;
        PixelRun run{examiner_.samples(), past, settings_.jittered, 0, 0, 0, columns.data(), nullptr, pixels.data()};
        for (int i = top * across; i < bottom * across; ++i) {
            run.left = i % across * run_length;
            run.y = i / across;
            run.count = std::min(run_length, width - run.left);
            run.row = &rows[run.y];
            Run* taped = tape ? &tape->runs[i] : nullptr;
            std::vector<AlignedFloats>& values = taped ? taped->values : scratch;
            if (model && values.empty()) values = layer_values(*model, run_length);
            make(run, integers ? &*integers : nullptr, values, taped);
        }
    });
    if (!tape) {
        examiner_.redraw_wires(shown_);
        examiner_.redraw_wires(next_.color);
    }
    std::swap(history_, next_);
    return tape ? history_.color : shown_;
}

void Accumulator::make(const PixelRun& run, const IntegerModel* integers, std::vector<AlignedFloats>& values,
                       Run* taped) {
    const Kernels& kernels = active_kernels();
    kernels.temporal.gather(run);
    if (!values.empty()) {
        kernels.temporal.describe(run, values[0].data());
        if (integers) {
            kernels.run_integers(integers->run(run_length, values[0].data(), values.back().data()));
        } else {
            run_layers(*settings_.model, kernels, values, run_length);
        }
    }
    Blended to{next_.color(run.left, run.y).data(), next_.state(run.left, run.y).data(), shown_(run.left, run.y).data(),
               nullptr, nullptr};
    if (taped) {
        taped->left = run.left, taped->y = run.y, taped->count = run.count;
        to.pixels = reinterpret_cast<float*>(taped->pixels.data());
        to.mixes = &taped->mixes[0].doubt;
    }
    kernels.temporal.blend(run, values.empty() ? nullptr : values.back().data(), to);
}

uint64_t Accumulator::bytes_needed(int width, int height, double scale) {
    constexpr double for_a_sample = 500, for_a_pixel = 130;
    return static_cast<uint64_t>(1.0 * width * height * (for_a_sample + for_a_pixel * scale * scale));
}

}  // namespace texup::temporal
