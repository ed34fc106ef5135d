// Collects what each output pixel needs from the samples and the history.
#include "temporal/warp.hpp"

namespace texup::temporal::TEXUP_ISA {
namespace {

using Tap = TapOf<Floats>;

// History this far outside the clamp, in local contrasts, is of something else.
constexpr float hopeless_excess = 8;

// The columns of samples under a run, filtered down to its row.
class Columns {
public:
    // For each channel, with the reach of Lanczos's filter and a vector to spare.
    using Row = float[4][run_length + 32];
    alignas(64) Row sharp, soft, near, soft_predicted, near_predicted, flow, summary;
    alignas(64) Row least_color, most_color, least_flow, most_flow;  // of the two samples
    int start;

    explicit Columns(const PixelRun& run) : start(static_cast<int>(run.columns[run.left].first) - 2) {
        const int end = static_cast<int>(run.columns[run.left + run.count - 1].first) + 4, width = run.samples.width;
        for (int x = start; x < end; x += lane_count) {
            if (x >= 0 && x + lane_count <= width) {
                filter(run, Places<Colors, true>(Ints{} + x), x - start);
            } else {
                filter(run, Places<Colors>(held(counted_from(x, end), 0, width - 1)), x - start);
            }
        }
    }

private:
    TEXUP_PATCH void filter(const PixelRun& run, const auto& cells, int index) {
        const Samples& samples = run.samples;
        const TapOf<float> row = *run.row;
        const int first = static_cast<int>(row.first), nearest = static_cast<int>(row.nearest);
        const auto line = [&](const float* grid, int y) {
            const float* cell_row = row_of<Colors>(grid, samples.width, inside(y, samples.height));
            cells.prefetch(cell_row, run_length);
            return cells.four(cell_row);
        };
        const auto put = [&](Row& to, const Colors& colors) {
            TEXUP_UNROLL for (int c = 0; c < 4; ++c) store(colors[c], to[c] + index);
        };
        const Floats second = every(row.second), narrow = every(row.narrow);
        Colors a = line(samples.color, first), b = line(samples.color, first + 1),
               sum = row.lanczos[2] * a + row.lanczos[3] * b;
        put(soft, mixed(a, b, second));
        put(near, mixed(a, b, narrow));
        put(least_color, lesser(a, b));
        put(most_color, greater(a, b));
        TEXUP_UNROLL for (int i = 0; i < 6; ++i) {
            if (i / 2 != 1) sum = sum + row.lanczos[i] * line(samples.color, first - 2 + i);
        }
        put(sharp, sum);
        a = line(samples.predicted, first), b = line(samples.predicted, first + 1);
        put(soft_predicted, mixed(a, b, second));
        put(near_predicted, mixed(a, b, narrow));
        a = line(samples.flow, first), b = line(samples.flow, first + 1);
        put(flow, mixed(a, b, second));
        put(least_flow, lesser(a, b));
        put(most_flow, greater(a, b));
        put(summary,
            line(samples.summary, nearest - 3) + line(samples.summary, nearest) + line(samples.summary, nearest + 3));
    }
};

// The six columns round each pixel. Pixels are no further apart than samples, so one vector holds each lane's.
class Six {
public:
    TEXUP_PATCH Six(const Columns& columns, const Tap& tap)
        : first_(static_cast<int>(tap.first[0]) - 2 - columns.start), steps_(to_ints(tap.first - tap.first[0])) {}

    TEXUP_PATCH Colors operator()(const Columns::Row& row, int i) const { return spread(near(row, i)); }
    TEXUP_PATCH Colors between(const Columns::Row& row, Floats share) const {
        return mixed((*this)(row, 2), (*this)(row, 3), share);
    }
    TEXUP_PATCH Colors sum(const Columns::Row& row) const {
        return spread(near(row, 0) + near(row, 2) + near(row, 3) + near(row, 5));
    }
    TEXUP_PATCH Bounds bounds(const Columns::Row& least, const Columns::Row& most) const {
        return {spread(lesser(near(least, 2), near(least, 3))), spread(greater(near(most, 2), near(most, 3)))};
    }

private:
    TEXUP_PATCH Colors near(const Columns::Row& row, int i) const {
        return {load(row[0] + first_ + i), load(row[1] + first_ + i), load(row[2] + first_ + i),
                load(row[3] + first_ + i)};
    }
    TEXUP_PATCH Colors spread(const Colors& columns) const {
        return each([this](Floats value) { return picked(value, steps_); }, columns);
    }

    ptrdiff_t first_;
    Ints steps_;
};

TEXUP_PATCH void read_samples(const PixelRun& run, const Columns& columns, const Tap& tap, Pixel& pixel) {
    const Six six(columns, tap);
    const Places<Cues> nearest(to_ints(tap.nearest));
    const float* cues = row_of<Cues>(run.samples.cues, run.samples.width, static_cast<int>(run.row->nearest));
    nearest.prefetch(cues, 2 * lane_count);
    nearest.read(cues, pixel.cues);
    pixel.soft = six.between(columns.soft, tap.second);
    Colors sharp = tap.lanczos[0] * six(columns.sharp, 0);
    TEXUP_UNROLL for (int i = 1; i < 6; ++i) sharp = sharp + tap.lanczos[i] * six(columns.sharp, i);
    pixel.sharp = within(pixel.cues.seen,
                         without_ringing(sharp, pixel.soft, six.bounds(columns.least_color, columns.most_color)));
    pixel.near = run.jittered ? six.between(columns.near, tap.narrow) : pixel.sharp;
    pixel.soft_predicted = six.between(columns.soft_predicted, tap.second);
    pixel.near_predicted = six.between(columns.near_predicted, tap.narrow);
    pixel.wide = six.sum(columns.summary) * (1.0F / 12);
    const Floats across = tap.offset, down = every(run.row->offset), *grain = pixel.cues.grain;
    pixel.distance = across * across + down * down;
    pixel.across = grain[0] * across * across + grain[1] * down * down + grain[2] * across * down;
}

TEXUP_PATCH Floats length_of(const Colors& motion, const float (&zoom)[2]) {
    return magnitude(motion[0] * zoom[0]) + magnitude(motion[1] * zoom[1]);
}

// At an edge the nearest surface's motion wins, so that the edge's own history follows it.
__attribute__((noinline)) Colors front_flow(const PixelRun& run, const Tap& tap) {
    const Samples& samples = run.samples;
    const auto at = [&](const float* grid, Floats x, float y) {
        return Places<Colors>(held(to_ints(x), 0, samples.width - 1))
            .four(row_of<Colors>(grid, samples.width, inside(static_cast<int>(y), samples.height)));
    };
    const auto corner = [&](const float* grid, int i) {
        return at(grid, tap.first + (i % 2 ? 1.0F : 0.0F), run.row->first + (i > 1 ? 1.0F : 0.0F));
    };
    Colors four[4], front = at(samples.geometry, tap.nearest, run.row->nearest), sum = 0;
    for (int i = 0; i < 4; ++i) {
        four[i] = corner(samples.geometry, i);
        front = either(four[i][2] < front[2], four[i], front);
    }
    Floats total{};
    for (int i = 0; i < 4; ++i) {
        const Ints is_other =
            (length_of(four[i] - front, {1, 1}) > 0.5F) | (four[i][2] > front[2] + 0.1F * magnitude(front[2]));
        const Floats share =
            is_other ? Floats{}
                     : (i % 2 ? tap.second : 1 - tap.second) * (i > 1 ? run.row->second : 1 - run.row->second) + 1e-4F;
        sum = sum + share * corner(samples.flow, i);
        total += share;
    }
    return each([total](Floats value) { return value / total; }, sum);
}

TEXUP_PATCH void read_motion(const PixelRun& run, const Columns& columns, const Tap& tap, Ints x, Pixel& pixel) {
    const Six six(columns, tap);
    const Past& past = run.past;
    const Bounds flows = six.bounds(columns.least_flow, columns.most_flow);
    const Colors own = six.between(columns.flow, tap.second), spread = flows.high - flows.low;
    const Ints is_edge = spread[0] + spread[1] > 0.02F;
    const Colors flow = any(is_edge) ? either(is_edge, front_flow(run, tap), own) : own;
    pixel.parallax = length_of(spread, past.zoom);
    pixel.slip = length_of(flow - own, past.zoom);
    pixel.speed = length_of(flow, past.zoom);
    pixel.uncovered = flow[2];
    pixel.reactive = flows.high[3];
    pixel.place[0] = to_floats(x) + flow[0] * past.zoom[0];
    pixel.place[1] = static_cast<float>(run.y) + flow[1] * past.zoom[1];
    const Ints exists = (flow[2] < 0.99F) & is_inside(past, pixel.place[0], pixel.place[1]);
    pixel.valid = exists ? 1 - pixel.reactive : Floats{};
}

TEXUP_PATCH void read_history(const Past& past, Pixel& pixel) {
    Ints holds{};
    if (past.color) {
        const Warp warp(past, pixel.place[0], pixel.place[1]);
        Colors sharp, soft;
        warp.color(sharp, soft);
        pixel.past = within(pixel.cues.allowed, sharp);
        pixel.soft_past = within(pixel.cues.allowed, soft);
        pixel.excess = brightness(magnitudes(sharp - pixel.past));
        pixel.state = warp.state();
        pixel.blur = warp.blur();
        holds = (pixel.valid > 0) & (pixel.state[0] > 0) & (pixel.excess < hopeless_excess * pixel.cues.unit);
        if (!any(~holds)) return;
    }
    Colors* const stand_ins[] = {&pixel.past, &pixel.soft_past, &pixel.soft_predicted, &pixel.near_predicted};
    for (Colors* colors : stand_ins) *colors = either(holds, *colors, pixel.sharp);
    pixel.state = either(holds, pixel.state, 0);
    Floats* const zeros[] = {&pixel.valid, &pixel.excess, &pixel.blur};
    for (Floats* value : zeros) *value = holds ? *value : Floats{};
}

}  // namespace

__attribute__((flatten)) void gather(const PixelRun& run) {
    const Columns columns(run);
    // Short loops, one after another: in one long one, each pixel would wait for its own divisions and loads.
    auto* pixels = static_cast<Pixel*>(run.pixels);
    for (int i = 0; i < run.count; i += lane_count) {
        const Ints x = counted_from(run.left + i, run.left + run.count);
        Tap tap;
        const Places<Tap> taps(x);
        taps.prefetch(&run.columns->first, 2 * lane_count);
        taps.read(&run.columns->first, tap);
        read_motion(run, columns, tap, x, pixels[i / lane_count]);
        read_samples(run, columns, tap, pixels[i / lane_count]);
    }
    for (int i = 0; i < run.count; i += lane_count) read_history(run.past, pixels[i / lane_count]);
}

}  // namespace texup::temporal::TEXUP_ISA
