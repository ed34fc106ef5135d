#include "temporal/evidence.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {

namespace {

// Of the four squares of samples that meet at (x, y).
Eigen::Array3f structure_at(const Grid<float>& brightness, int x, int y) {
    std::array<float, 9> v{};
    float* next = v.data();
    around(brightness, x, y, [&](float value) { *next++ = value; });
    const Eigen::Array4f falling(v[4] - v[0], v[5] - v[1], v[7] - v[3], v[8] - v[4]),
        rising(v[1] - v[3], v[2] - v[4], v[4] - v[6], v[5] - v[7]);
    const Eigen::Array4f across = falling + rising, down = falling - rising;
    return {across.square().sum() + 1e-10F, down.square().sum() + 1e-10F, 2 * (across * down).sum()};
}

Eigen::Array3f grain_of(const Eigen::Array3f& structure) {
    const Eigen::Array3f unit = structure * (1 / (structure[0] + structure[1]));
    return unit * (2 / (1 + std::sqrt((unit[0] - unit[1]) * (unit[0] - unit[1]) + unit[2] * unit[2])));
}

}  // namespace

const Evidence& Examiner::examine(const Frame& frame, const History& history) {
    std::swap(earlier_, evidence_.frame.color);
    predict(frame, history);
    evidence_.cut = !history.color.empty() && cuts_.is_cut(evidence_.frame, evidence_.predicted, earlier_);
    if (evidence_.cut) {
        mender_.forget();
        thin_.forget();
        traces_ = {};
        predict(frame, {});
    }
    bound();
    compare();
    return evidence_;
}

void Examiner::predict(const Frame& raw, const History& history) {
    Frame& frame = evidence_.frame;
    const int width = raw.color.width, height = raw.color.height;
    const bool plain = method_ == Method::taau;
    mender_.mend(raw, frame);
    if (!plain) {
        thin_.restore(frame);
        occluders_.rebuild(frame.geometry);
    }
    evidence_.predicted.resize(width, height);
    evidence_.flow.resize(width, height);
    ridges_.resize(width, height);
    brightness_.resize(width, height);
    const Grid<Light>& past = history.color;
    const Point zoom = point(past.width, past.height) / point(width, height);
    for_each_cell(frame.color, [&](int x, int y) {
        const Geometry& geometry = frame.geometry(x, y);
        evidence_.flow(x, y) = {geometry.motion.x(), geometry.motion.y(),
                                plain ? 0 : occluders_.uncovered(geometry, x, y), plain ? 0 : geometry.reactive};
        ridges_(x, y) = ridge_height(frame.color, x, y);
        brightness_(x, y) = brightness(frame.color(x, y));
        const Point place = place_in_history(frame, x, y, zoom);
        if (past.empty() || !is_inside(place, past.width, past.height)) {
            evidence_.predicted(x, y) = frame.color(x, y);
            return;
        }
        evidence_.predicted(x, y) = lanczos(past, Spot(place));
    });
}

void Examiner::bound() {
    const Grid<Light>& color = evidence_.frame.color;
    std::swap(traces_, old_traces_);
    traces_.resize(color.width, color.height);
    evidence_.cues.resize(color.width, color.height);
    for_each_cell(color, [&](int x, int y) {
        Bounds seen{color(x, y), color(x, y)};
        around(color, x, y, [&](const Light& light) { seen.include({light, light}); });
        float ridge = 0;
        around(ridges_, x, y, [&](float height) { ridge = std::max(ridge, height); });

        const Light& flow = evidence_.flow(x, y);
        const Point step = flow.head<2>() + (old_traces_.empty() ? Point::Zero() : old_traces_(x, y).remainder);
        const Spot before(point(x, y) + step + 0.5F);
        const bool continues = old_traces_.contains(before.x, before.y) && flow[2] < 1 && flow[3] < 0.5F;
        Trace trace = continues ? old_traces_(before.x, before.y) : Trace{};
        trace.remainder = step - point(before.x - x, before.y - y);

        // Nine samples miss the extremes of fine grain. A clean edge has no ridge, and gets no room for a halo.
        // Light must not turn negative, nor alpha pass 1.
        const float contrast = seen.size(), graininess = std::min(1.0F, 3 * ridge / (contrast + 1e-12F));
        const float widening = method_ == Method::taau ? 0.5F : method_ == Method::locks ? 1 : 1.5F;
        const Light range = seen.high - seen.low,
                    slack = widening * (graininess * range + 0.02F * range.min(seen.low.abs()));
        Bounds allowed{(seen.low - slack).max(seen.low.min(0)),
                       (seen.high + slack).min(seen.high.max(Light(HUGE_VALF, HUGE_VALF, HUGE_VALF, 1)))};
        allowed.include(trace.lock.bounds);
        if (method_ != Method::taau) trace.lock = renewed(trace.lock, seen, ridge);
        // What a flash left in these means must not outlast it.
        const float room = allowed.size() + 1e-6F;
        trace.error = std::min(trace.error, room);
        trace.drift = std::clamp(trace.drift, -room, room);
        trace.structure *= std::min(1.0F, 16 * room * room / (trace.structure[0] + trace.structure[1] + 1e-20F));
        trace.structure += 0.25F * (structure_at(brightness_, x, y) - trace.structure);
        traces_(x, y) = trace;

        Cues& cues = evidence_.cues(x, y);
        cues.seen = seen;
        cues.allowed = allowed;
        cues.contrast = contrast;
        cues.grain = grain_of(trace.structure);
        cues.unit = std::max(cues.contrast, trace.lock.frames_left > 0 ? trace.lock.bounds.size() / 2 : 0) +
                    0.02F * (seen.high.abs() * Light(0.25F, 0.5F, 0.25F, 0)).sum() + 1e-4F;
        cues.ridge = ridge;
        evidence_.predicted(x, y) = allowed.clamp(evidence_.predicted(x, y));
    });
}

void Examiner::compare() {
    const Grid<Light>&color = evidence_.frame.color, &predicted = evidence_.predicted;
    evidence_.summary.resize(color.width, color.height);
    for_each_cell(color, [&](int x, int y) {
        Light sum = Light::Zero(), size = Light::Zero();
        Bounds range{predicted(x, y), predicted(x, y)};
        around(predicted, x, y, [&](const Light& past) {
            const Light residual = color.cells[&past - predicted.cells.data()] - past;
            sum += residual;
            size += (residual.abs() + 1e-12F).square();
            range.include({past, past});
        });
        Cues& cues = evidence_.cues(x, y);
        Trace& trace = traces_(x, y);
        cues.drift = sum / 9;
        cues.error = brightness(size.sqrt()) / 3;
        cues.predicted_contrast = range.size();
        const float drift = brightness(cues.drift);
        // The tiny term keeps a fading value from turning denormal, which is slow.
        trace.drift += 0.3F * (drift + 1e-12F - trace.drift);
        cues.usual_drift = trace.drift;
        cues.usual_error = trace.error;
        // The part that is drift is news, and must not soon become usual.
        const float scatter = std::max(cues.error - drift * drift / cues.error, 0.2F * cues.error);
        trace.error = trace.error > 0 ? trace.error + 0.25F * (scatter - trace.error) : cues.error;
        evidence_.summary(x, y) = {drift, cues.error, cues.unit, evidence_.flow(x, y)[2]};
    });
}

}  // namespace texup::temporal
