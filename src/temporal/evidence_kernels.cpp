// The work at the input's size: what each sample says about the history.
#include <cstddef>

#include "temporal/warp.hpp"

namespace texup::temporal::TEXUP_ISA {
namespace {

using Trace = TraceOf<Floats, Colors>;

// The 3×3 cells round each lane's, row by row. At the border the inner one stands for both sides, as in neighbours().
template <bool Inner>
struct Neighbours {
    int x, width, rows[3];
    Ints columns;

    TEXUP_PATCH Neighbours(const Samples& samples, int left, int y)
        : x(left),
          width(samples.width),
          rows{mirrored(Ints{} + y - 1, samples.height)[0], y, mirrored(Ints{} + y + 1, samples.height)[0]},
          columns(counted_from(left, width)) {}

    static TEXUP_PATCH Ints mirrored(Ints index, int size) {
        return held(2 * held(index, 0, size - 1) - index, 0, size - 1);
    }

    template <class Record>
    TEXUP_PATCH Places<Record, Inner> cells() const {
        return Places<Record, Inner>(Inner ? Ints{} + x : columns);
    }

    TEXUP_PATCH Colors at(const float* grid, int i) const {
        const float* row = row_of<Colors>(grid, width, rows[i / 3]);
        return Inner ? cells<Colors>().four(row + 4 * (i % 3 - 1))
                     : Places<Colors>(mirrored(columns + (i % 3 - 1), width)).four(row);
    }
    TEXUP_PATCH Colors own(const float* grid) const { return at(grid, 4); }

    template <class Record>
    TEXUP_PATCH void get(const float* grid, Record& record) const {
        cells<Record>().read(row_of<Record>(grid, width, rows[1]), record);
    }

    template <class Record>
    TEXUP_PATCH void put(const Record& record, float* grid, size_t offset = 0) const {
        float* row = row_of<Record>(grid, width, rows[1]);
        cells<Record>().prefetch(row, 3 * lane_count);
        cells<Record>().write(record, row, offset);
    }
};

template <class Visit>
__attribute__((flatten)) void along_row(const Examination& given, int y, Visit visit) {
    const Examination job = given;  // a copy, which the stores cannot alias
    int x = 0;
    while (x < job.samples.width) {
        visit(job, Neighbours<false>(job.samples, x, y));
        for (x += lane_count; x + lane_count < job.samples.width; x += lane_count)
            visit(job, Neighbours<true>(job.samples, x, y));
    }
}

TEXUP_PATCH float* ridges_at(const Examination& job, int x, ptrdiff_t y) {
    return job.ridges + y * (job.samples.width + ridge_margin) + x + 1;
}

// How far a sample stands out from both of its neighbours, across or down.
TEXUP_PATCH Floats ridge_height(const auto& nine, const float* grid, const Colors& own) {
    const auto beyond = [&](const Colors& a, const Colors& b) {
        return magnitudes(own - within({lesser(a, b), greater(a, b)}, own));
    };
    return brightness(greater(beyond(nine.at(grid, 3), nine.at(grid, 5)), beyond(nine.at(grid, 1), nine.at(grid, 7))));
}

// The sample nearest to a point.
struct Nearest {
    Ints x, y, exists, cell;

    TEXUP_PATCH Nearest(const Samples& samples, Floats across, Floats down)
        : x(floored(across + 0.5F)), y(floored(down + 0.5F)) {
        const Ints column = held(x, 0, samples.width - 1), row = held(y, 0, samples.height - 1);
        exists = (x == column) & (y == row);
        cell = row * samples.width + column;
    }
};

// How much of a sample's history, which lies at that point, shows something else: from 0 to 1. What moves with it hid
// nothing, and neighbours on one slanted surface differ a little too.
TEXUP_PATCH Floats uncovered(const Examination& job, const Colors& geometry, Floats across, Floats down) {
    const Nearest before(job.samples, across, down);
    const Colors front = Places<Colors>(before.cell).four(job.occluders), apart = magnitudes(front - geometry);
    return (before.exists & (front[2] < geometry[2])) ? unit_range(greater(apart[0], apart[1]) - 0.1F) : Floats{};
}

TEXUP_PATCH void keep_lock(Trace& trace, Ints keeps) {
    trace.lock = {either(keeps, trace.lock.low, __builtin_inff()), either(keeps, trace.lock.high, -__builtin_inff())};
    trace.lock_frames = keeps ? trace.lock_frames : Floats{};
}

// Finds the trace of what each sample shows, or starts one.
TEXUP_PATCH void follow(const Examination& job, const auto& nine, int y, Trace& trace) {
    const Colors flow = nine.own(job.samples.flow);
    Floats step[2] = {flow[0], flow[1]};
    if (job.old_traces) {
        nine.get(job.old_traces, trace);
        step[0] += trace.remainder[0], step[1] += trace.remainder[1];
    }
    const Nearest before(job.samples, to_floats(nine.columns) + step[0], static_cast<float>(y) + step[1]);
    Ints continues{};
    if (job.old_traces) {
        continues = before.exists & (flow[2] < 1) & (flow[3] < 0.5F);
        Places<Trace>(before.cell).read(job.old_traces, trace);
    } else {
        trace = Trace();
    }
    keep_lock(trace, continues);
    Floats* const means[] = {trace.structure, trace.structure + 1, trace.structure + 2, &trace.error, &trace.drift};
    TEXUP_UNROLL for (Floats* mean : means)* mean = continues ? *mean : Floats{};
    trace.remainder[0] = step[0] - to_floats(before.x - nine.columns);
    trace.remainder[1] = step[1] - to_floats(before.y - y);
}

// Nine samples miss the extremes of fine grain. A clean edge has no ridge, and gets no room for a halo. Light must not
// turn negative, nor alpha pass 1.
TEXUP_PATCH Bounds widened(const Cues& cues, float widening) {
    const auto& [low, high] = cues.seen;
    const Floats graininess = lesser(3 * cues.ridge / (cues.contrast + 1e-12F), 1);
    const Colors range = high - low, slack = widening * (graininess * range + 0.02F * lesser(range, magnitudes(low)));
    Bounds wider{greater(low - slack, lesser(low, 0)), high + slack};
    wider.high.channels[3] = lesser(wider.high[3], greater(high[3], 1));
    return wider;
}

// A texture's own grain must not push out a wire's lock.
TEXUP_PATCH void renew_lock(Trace& trace, const Cues& cues) {
    // A still wire is hit within 4 frames. One that moves in step with the jitter takes longer.
    constexpr float life = 16;
    const Ints holds = trace.lock_frames > 1;
    const Ints starts = (cues.ridge > 0.3F * cues.contrast) & (~holds | (cues.contrast > 0.6F * size_of(trace.lock)));
    trace.lock = {either(starts, cues.seen.low, trace.lock.low), either(starts, cues.seen.high, trace.lock.high)};
    trace.lock_frames = starts ? every(life) : trace.lock_frames - 1;
    keep_lock(trace, starts | holds);
}

// From the four squares of samples that meet in the middle of nine.
TEXUP_PATCH void learn_grain(const Floats (&v)[9], Floats room, Floats (&structure)[3], Floats (&grain)[3]) {
    const Colors falling(v[4] - v[0], v[5] - v[1], v[7] - v[3], v[8] - v[4]),
        rising(v[1] - v[3], v[2] - v[4], v[4] - v[6], v[5] - v[7]);
    const Colors across = falling + rising, down = falling - rising;
    const Floats now[3] = {sum_of(across * across) + 1e-10F, sum_of(down * down) + 1e-10F, 2 * sum_of(across * down)};
    const Floats kept = 0.75F * lesser(16 * room * room / (structure[0] + structure[1] + 1e-20F), 1);
    TEXUP_UNROLL for (int i = 0; i < 3; ++i) structure[i] = kept * structure[i] + 0.25F * now[i];
    const Floats unit = 1 / (structure[0] + structure[1]);
    const Floats gain =
        2 * unit / (1 + root(square(unit * (structure[0] - structure[1])) + square(unit * structure[2])));
    TEXUP_UNROLL for (int i = 0; i < 3; ++i) grain[i] = gain * structure[i];
}

}  // namespace

void predict(const Examination& given, int y) {
    along_row(given, y, [&](const Examination& job, const auto& nine) {
        const Samples& samples = job.samples;
        const Colors geometry = nine.own(samples.geometry), color = nine.own(samples.color);
        const Floats across = to_floats(nine.columns) + geometry[0], down = static_cast<float>(y) + geometry[1];
        nine.put(Colors{geometry[0], geometry[1], job.occluders ? uncovered(job, geometry, across, down) : Floats{},
                        job.occluders ? geometry[3] : Floats{}},
                 samples.flow);
        store(ridge_height(nine, samples.color, color), ridges_at(job, nine.x, y));
        Colors predicted = color;
        if (job.past.color) {
            // As place_in_history().
            const Floats u = (across + (0.5F - job.jitter[0])) * job.past.zoom[0] - 0.5F,
                         v = (down + (0.5F - job.jitter[1])) * job.past.zoom[1] - 0.5F;
            Colors soft;
            Warp(job.past, u, v).color(predicted, soft);
            predicted = either(is_inside(job.past, u, v), predicted, color);
        }
        nine.put(predicted, samples.predicted);
    });
}

void bound(const Examination& given, int y) {
    along_row(given, y, [&](const Examination& job, const auto& nine) {
        const Samples& samples = job.samples;
        Cues cues;
        Floats brightnesses[9];
        cues.ridge = Floats{};
        TEXUP_UNROLL for (int i = 0; i < 9; ++i) {
            const Colors color = nine.at(samples.color, i);
            cues.seen = i == 0 ? Bounds{color, color} : joined(cues.seen, {color, color});
            brightnesses[i] = brightness(color);
            cues.ridge = greater(cues.ridge, load(ridges_at(job, nine.x + i % 3 - 1, nine.rows[i / 3])));
        }
        Trace trace;
        follow(job, nine, y, trace);
        cues.contrast = size_of(cues.seen);
        cues.allowed = joined(widened(cues, job.widening), trace.lock);
        if (job.occluders) renew_lock(trace, cues);
        // What a flash left in these means must not outlast it.
        const Floats room = size_of(cues.allowed) + 1e-6F;
        trace.error = lesser(trace.error, room);
        trace.drift = lesser(greater(trace.drift, -room), room);
        learn_grain(brightnesses, room, trace.structure, cues.grain);
        cues.unit = greater(cues.contrast, trace.lock_frames > 0 ? size_of(trace.lock) / 2 : Floats{}) +
                    0.02F * brightness(without_alpha(magnitudes(cues.seen.high))) + 1e-4F;
        nine.put(within(cues.allowed, nine.own(samples.predicted)), samples.predicted);
        cues.drift = cues.predicted_contrast = cues.error = cues.usual_error = cues.usual_drift = cues.unused[0] =
            cues.unused[1] = Floats{};
        nine.put(cues, samples.cues);
        nine.put(trace, job.traces);
    });
}

void compare(const Examination& given, int y) {
    along_row(given, y, [&](const Examination& job, const auto& nine) {
        const Samples& samples = job.samples;
        Colors sum = 0, squares = 0;
        Bounds range;
        TEXUP_UNROLL for (int i = 0; i < 9; ++i) {
            const Colors past = nine.at(samples.predicted, i), residual = nine.at(samples.color, i) - past,
                         size = magnitudes(residual) + 1e-12F;
            sum = sum + residual;
            squares = squares + size * size;
            range = i == 0 ? Bounds{past, past} : joined(range, {past, past});
        }
        Cues cues;
        Trace trace;
        nine.get(samples.cues, cues);
        nine.get(job.traces, trace);
        cues.drift = sum * (1.0F / 9);
        cues.error = brightness(each([](Floats value) { return root(value); }, squares)) * (1.0F / 3);
        cues.predicted_contrast = size_of(range);
        const Floats drift = brightness(cues.drift);
        // The tiny term keeps a fading value from turning denormal, which is slow.
        trace.drift += 0.3F * (drift + 1e-12F - trace.drift);
        cues.usual_drift = trace.drift;
        cues.usual_error = trace.error;
        // The part that is drift is news, and must not soon become usual.
        const Floats scatter = greater(cues.error - drift * drift / cues.error, 0.2F * cues.error);
        trace.error = trace.error > 0 ? trace.error + 0.25F * (scatter - trace.error) : cues.error;
        nine.put(Colors{drift, cues.error, cues.unit, nine.own(samples.flow)[2]}, samples.summary);
        nine.put(cues, samples.cues, offsetof(Cues, drift));
        nine.put(trace, job.traces, offsetof(Trace, error));
    });
}

}  // namespace texup::temporal::TEXUP_ISA
