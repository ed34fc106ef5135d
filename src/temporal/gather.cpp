#include "temporal/gather.hpp"

namespace texup::temporal {
namespace {

// History this far outside the clamp, in local contrasts, is of something else.
constexpr float hopeless_excess = 8;

std::vector<Tap> taps_along(int samples, int pixels, float jitter, bool jittered) {
    const double zoom = 1.0 * pixels / samples;
    // A Gaussian with the variance of a box one pixel wide.
    const auto weight = [&](double distance) { return std::exp(-6 * distance * distance * zoom * zoom); };
    std::vector<Tap> taps(pixels);
    for (int i = 0; i < pixels; ++i) {
        const double at = (i + 0.5) / zoom - 0.5 + jitter, first = std::floor(at), second = at - first;
        const double closeness = weight(second) + weight(1 - second);
        taps[i] = {static_cast<int>(first),
                   std::clamp(static_cast<int>(std::lround(at)), 0, samples - 1),
                   static_cast<float>(second),
                   static_cast<float>(jittered ? weight(1 - second) / closeness : second),
                   static_cast<float>((std::round(at) - at) * zoom),
                   &lanczos_taps(static_cast<float>(second))};
    }
    return taps;
}

// One column of samples, filtered down to an output row.
struct Column {
    Light sharp, soft, near, soft_predicted, near_predicted, flow, summary;
    Bounds colors, flows;  // of the two samples
};

EIGEN_ALWAYS_INLINE Light mixed(const Light& a, const Light& b, float share) { return a + share * (b - a); }

// At an edge the nearest surface's motion wins, so that the edge's own history follows it.
Light front_flow(const Evidence& evidence, const Tap& column, const Tap& row) {
    const Eigen::Array4f shares = Spot(0, 0, column.second, row.second).shares() + 1e-4F;
    std::array<const Geometry*, 4> four{};
    const Geometry* front = &evidence.frame.geometry(column.nearest, row.nearest);
    for (int i = 0; i < 4; ++i) {
        four[i] = &evidence.frame.geometry.clamped(column.first + i % 2, row.first + i / 2);
        if (four[i]->depth < front->depth) front = four[i];
    }
    Light sum = Light::Zero();
    float total = 0;
    for (int i = 0; i < 4; ++i) {
        if ((four[i]->motion - front->motion).abs().sum() > 0.5F ||
            four[i]->depth > front->depth + 0.1F * std::abs(front->depth))
            continue;
        sum += shares[i] * evidence.flow.clamped(column.first + i % 2, row.first + i / 2);
        total += shares[i];
    }
    return sum / total;
}

}  // namespace

Gatherer::Gatherer(const Evidence& evidence, const History& history, int width, int height, bool jittered)
    : evidence_(evidence),
      history_(history),
      has_history_(!history.color.empty() && !evidence.cut),
      jittered_(jittered),
      zoom_(point(width, height) / point(evidence.flow.width, evidence.flow.height)),
      columns_(taps_along(evidence.flow.width, width, evidence.frame.jitter.x(), jittered)),
      rows_(taps_along(evidence.flow.height, height, evidence.frame.jitter.y(), jittered)) {}

void Gatherer::gather(int left, int y, std::span<Pixel> pixels) const {
    // Short loops, one after another: in one long one, each pixel would wait for its own divisions and loads.
    with_wide_code<Rounding::fused>([&] { read_samples(left, y, pixels); });
    with_wide_code<Rounding::fused>([&] { read_history(pixels); });
}

void Gatherer::read_samples(int left, int y, std::span<Pixel> pixels) const {
    const Grid<Light>& color = evidence_.frame.color;
    const Tap& row = rows_[y];
    const int start = columns_[left].first - 2, count = columns_[left + pixels.size() - 1].first + 4 - start;
    const auto line = [&](const Grid<Light>& grid, int at) { return &grid.clamped(0, at); };
    std::array<const Light*, 6> colors{};
    for (int i = 0; i < 6; ++i) colors[i] = line(color, row.first - 2 + i);
    const std::array predicted{line(evidence_.predicted, row.first), line(evidence_.predicted, row.first + 1)};
    const std::array flows{line(evidence_.flow, row.first), line(evidence_.flow, row.first + 1)};
    const std::array summaries{line(evidence_.summary, row.nearest - 3), line(evidence_.summary, row.nearest),
                               line(evidence_.summary, row.nearest + 3)};
    const LanczosTaps down = *row.lanczos;

    std::array<Column, run_length + 8> filtered;
    for (int i = 0; i < count; ++i) {
        const int x = std::clamp(start + i, 0, color.width - 1);
        const char* cues = reinterpret_cast<const char*>(&evidence_.cues(x, row.nearest));
        for (size_t byte = 0; byte < sizeof(Cues); byte += 64)
            Eigen::internal::prefetch(reinterpret_cast<const float*>(cues + byte));
        Column& column = filtered[i];
        column.sharp = (down[0] * colors[0][x] + down[1] * colors[1][x]) +
                       (down[2] * colors[2][x] + down[3] * colors[3][x]) +
                       (down[4] * colors[4][x] + down[5] * colors[5][x]);
        column.soft = mixed(colors[2][x], colors[3][x], row.second);
        column.near = mixed(colors[2][x], colors[3][x], row.narrow);
        column.soft_predicted = mixed(predicted[0][x], predicted[1][x], row.second);
        column.near_predicted = mixed(predicted[0][x], predicted[1][x], row.narrow);
        column.flow = mixed(flows[0][x], flows[1][x], row.second);
        column.colors = {colors[2][x].min(colors[3][x]), colors[2][x].max(colors[3][x])};
        column.flows = {flows[0][x].min(flows[1][x]), flows[0][x].max(flows[1][x])};
        column.summary = summaries[0][x] + summaries[1][x] + summaries[2][x];
    }

    for (int i = 0; i < std::ssize(pixels); ++i) {
        const Tap& tap = columns_[left + i];
        const Column* six = &filtered[tap.first - 2 - start];
        const Column &a = six[2], &b = six[3];
        const LanczosTaps& across = *tap.lanczos;
        Pixel& pixel = pixels[i];
        const Cues& cues = evidence_.cues(tap.nearest, row.nearest);
        pixel.cues = &cues;
        pixel.soft = mixed(a.soft, b.soft, tap.second);
        const Light sharp = (across[0] * six[0].sharp + across[1] * six[1].sharp) +
                            (across[2] * a.sharp + across[3] * b.sharp) +
                            (across[4] * six[4].sharp + across[5] * six[5].sharp);
        pixel.sharp = cues.seen.clamp(
            without_ringing(sharp, pixel.soft, {a.colors.low.min(b.colors.low), a.colors.high.max(b.colors.high)}));
        pixel.near = jittered_ ? mixed(a.near, b.near, tap.narrow) : pixel.sharp;
        pixel.soft_predicted = mixed(a.soft_predicted, b.soft_predicted, tap.second);
        pixel.near_predicted = mixed(a.near_predicted, b.near_predicted, tap.narrow);
        pixel.wide = (six[0].summary + a.summary + b.summary + six[5].summary) * (1.0F / 12);
        pixel.distance = tap.offset * tap.offset + row.offset * row.offset;
        pixel.across = cues.grain[0] * tap.offset * tap.offset + cues.grain[1] * row.offset * row.offset +
                       cues.grain[2] * tap.offset * row.offset;
    }

    const Point zoom = zoom_;
    const int width = has_history_ ? history_.color.width : -1, height = history_.color.height;
    for (int i = 0; i < std::ssize(pixels); ++i) {
        const Tap& tap = columns_[left + i];
        const Column &a = filtered[tap.first - start], &b = filtered[tap.first + 1 - start];
        Pixel& pixel = pixels[i];
        const Light own = mixed(a.flow, b.flow, tap.second), most = a.flows.high.max(b.flows.high);
        const Light spread = most - a.flows.low.min(b.flows.low);
        pixel.parallax = (spread.head<2>() * zoom).sum();
        const bool is_edge = spread[0] + spread[1] > 0.02F;
        const Light flow = is_edge ? front_flow(evidence_, tap, row) : own;
        const Point motion = flow.head<2>() * zoom, place = point(left + i, y) + motion;
        pixel.slip = is_edge ? ((flow - own).head<2>() * zoom).abs().sum() : 0;
        pixel.speed = motion.abs().sum();
        pixel.uncovered = flow[2];
        pixel.reactive = most[3];
        pixel.spot = Spot(place);
        pixel.valid = flow[2] < 0.99F && is_inside(place, width, height) ? 1 - most[3] : 0;
    }
}

void Gatherer::read_history(std::span<Pixel> pixels) const {
    for (Pixel& pixel : pixels) {
        if (pixel.valid == 0) continue;
        const Spot spot = pixel.spot;
        pixel.past = plain_lanczos(history_.color, spot);
        pixel.state = bilinear(corners(history_.state, spot), spot);
        pixel.blur = 2 * (spot.right * (1 - spot.right) + spot.down * (1 - spot.down));
    }
    for (Pixel& pixel : pixels) {
        if (pixel.valid == 0) continue;
        const Corners four = corners(history_.color, pixel.spot);
        pixel.soft_past = bilinear(four, pixel.spot);
        pixel.past = without_ringing(pixel.past, pixel.soft_past, bounds_of(four));
    }
    for (Pixel& pixel : pixels) {
        if (pixel.valid > 0 && pixel.state[0] > 0) {
            const Bounds& allowed = pixel.cues->allowed;
            const Light clamped = allowed.clamp(pixel.past);
            pixel.excess = brightness((pixel.past - clamped).abs());
            pixel.past = clamped;
            pixel.soft_past = allowed.clamp(pixel.soft_past);
            if (pixel.excess < hopeless_excess * pixel.cues->unit) continue;
        }
        pixel.past = pixel.soft_past = pixel.soft_predicted = pixel.near_predicted = pixel.sharp;
        pixel.state.setZero();
        pixel.valid = pixel.excess = pixel.blur = 0;
    }
}

}  // namespace texup::temporal
