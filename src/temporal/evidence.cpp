#include "temporal/evidence.hpp"

namespace texup::temporal {

const Evidence& Examiner::examine(const Frame& frame, const Past& past) {
    std::swap(earlier_, evidence_.frame.color);
    std::swap(traces_, old_traces_);
    const int width = frame.color.width, height = frame.color.height;
    for (Grid<Light>* grid : {&evidence_.predicted, &evidence_.flow, &evidence_.summary}) grid->resize(width, height);
    evidence_.cues.resize(width, height);
    traces_.resize(width, height);
    ridges_.resize(width + ridge_margin, height);
    predict(frame, past);
    evidence_.cut = past.color && cuts_.is_cut(evidence_.frame, evidence_.predicted, earlier_);
    if (evidence_.cut) {
        mender_.forget();
        thin_.forget();
        old_traces_.resize(0, 0);
        predict(frame, {});
    }
    compare();
    return evidence_;
}

Samples Examiner::samples() {
    auto& [frame, predicted, cues, summary, flow, cut] = evidence_;
    return {flow.width,         flow.height,   frame.color.floats(), frame.geometry.floats(),
            predicted.floats(), cues.floats(), summary.floats(),     flow.floats()};
}

Examination Examiner::job(const Past& past) {
    const float widening = method_ == Method::taau ? 0.5F : method_ == Method::locks ? 1 : 1.5F;
    const Point jitter = evidence_.frame.jitter;
    return {samples(),
            past,
            {jitter.x(), jitter.y()},
            widening,
            occluders_.nearest().floats(),
            ridges_.floats(),
            old_traces_.floats(),
            traces_.floats()};
}

void Examiner::predict(const Frame& raw, const Past& past) {
    mender_.mend(raw, evidence_.frame);
    if (method_ != Method::taau) {
        thin_.restore(evidence_.frame);
        occluders_.rebuild(evidence_.frame.geometry);
    }
    const Examination work = job(past);
    parallel_bands(raw.color.height, frame_band, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) active_kernels().temporal.predict(work, y);
    });
}

// A row is compared as soon as those beside it are bounded, while it is in the cache. A band's outer rows must wait.
void Examiner::compare() {
    const Examination work = job({});
    const TemporalKernels& kernels = active_kernels().temporal;
    parallel_bands(traces_.height, frame_band, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) {
            kernels.bound(work, y);
            if (y > top + 1) kernels.compare(work, y - 1);
        }
    });
    parallel_bands(traces_.height, frame_band, [&](int top, int bottom) {
        kernels.compare(work, top);
        if (bottom - 1 > top) kernels.compare(work, bottom - 1);
    });
}

}  // namespace texup::temporal
