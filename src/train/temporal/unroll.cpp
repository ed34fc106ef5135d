#include "train/temporal/unroll.hpp"

#include <numbers>

#include "train/descent.hpp"

namespace texup::temporal {
namespace {

constexpr float toe = 0.004F;
constexpr float flicker_weight = 0.3F;
// Flat scenes must not outweigh the rest with errors that nobody sees.
constexpr double least_error = 0.5 / (255 * 255);

Light tone_slope(const Light& light) {
    const Light root = (light.max(0) + toe).sqrt();
    return 0.625F / (root * (1 + 0.25F * root).square());
}

void clear(Grid<Light>& grid, int width, int height) {
    grid.resize(width, height);
    std::ranges::fill(grid.cells, Light::Zero());
}

// A clamp passes no slope where it bites.
Light unless_clamped(const Light& slope, const Light& value, const BoundsOf<Light>& bounds) {
    return slope * ((value - bounds.low).min(bounds.high - value) * 1e20F).max(0).min(1);
}

void spread_bilinear(Grid<Light>& grid, const Spot& at, const Light& slope) {
    const Eigen::Array4f shares = at.shares();
    for (int i = 0; i < 4; ++i) grid.clamped(at.x + i % 2, at.y + i / 2) += shares[i] * slope;
}

void spread_lanczos(Grid<Light>& grid, const Spot& at, const Light& slope) {
    if (at.right == 0 && at.down == 0) return spread_bilinear(grid, at, slope);
    const std::array across = lanczos_taps(at.right), down = lanczos_taps(at.down);
    std::array<int, 6> columns{};
    for (int x = 0; x < 6; ++x) columns[x] = std::clamp(at.x - 2 + x, 0, grid.width - 1);
    for (int y = 0; y < 6; ++y) {
        Light* row = &grid.clamped(0, at.y - 2 + y);
        const Light share = down[y] * slope;
        for (int x = 0; x < 6; ++x) row[columns[x]] += across[x] * share;
    }
}

// One column for each member of Mix.
using Outputs = Eigen::Array<float, run_length, blend_outputs>;

// The derivative of each member of the mixes by its output of the network.
Outputs mix_slopes(const Run& run) {
    const Eigen::Map<const Outputs> raw(run.values.back().data());
    Outputs shaped = Outputs::Zero(), slopes;
    shaped.topRows(run.count) =
        Eigen::Array<float, blend_outputs, Eigen::Dynamic>::Map(&run.mixes[0].doubt, blend_outputs, run.count)
            .transpose();
    const auto growth = [&](int column, float scale) -> Eigen::Array<float, run_length, 1> {
        return 4 * scale / ((scale * raw.col(column)).square() + 4).sqrt();
    };
    slopes.col(0) = (shaped.col(0) - least_doubt) * growth(0, 1);
    slopes.col(1) = shaped.col(1) * growth(1, 0.5F);
    slopes.col(2) = (shaped.col(2) - least_broad) * growth(2, 1);
    slopes.col(3) = shaped.col(3) * (1 - shaped.col(3)) * growth(3, 1);
    slopes.rightCols<8>() = largest_share / (1 + raw.rightCols<8>().abs()).square();
    return (raw.abs() < largest_output).select(slopes, 0);
}

// Where a tap lies among the samples, with the shares of one of its filters.
Spot spot_of(const Tap& column, const Tap& row, float Tap::*share) {
    return {static_cast<int>(column.first), static_cast<int>(row.first), column.*share, row.*share};
}

// By the parts of a Pixel that come from the history.
struct PixelSlopes {
    Light past, soft_past, soft_predicted, near_predicted, drift, state;
};

// The reverse of blend(). `by_mix` gets the slope by each member of the mix.
PixelSlopes unblend(const Pixel& pixel, const Mix& mix, const Light& by_color, const Light& by_state,
                    Outputs::RowXpr by_mix) {
    const Candidates three(pixel, mix);
    const Light mean = three.mean(mix), slope = unless_clamped(by_color, mean, pixel.cues.allowed) / three.total;
    const Light past = three.kept * slope, near = mix.near * slope, broad = mix.broad * slope;
    const auto by_weight = [&](const Light& candidate) {
        return (slope * (candidate - mean)).sum() + by_state[0] * (1 - pixel.reactive);
    };
    const float weight = pixel.state[0], fresh = mix.near + mix.broad, by_kept = by_weight(three.past);
    const float damping = 1 / (1 + (mix.doubt + pixel.reactive / fresh) * weight);
    const float by_doubt = -by_kept * three.kept * weight * damping,
                by_fresh = -by_doubt * pixel.reactive / (fresh * fresh);
    by_mix << by_doubt, by_weight(three.near) + by_fresh, by_weight(three.broad) + by_fresh,
        (past * pixel.cues.drift).sum(), (past * (pixel.past - pixel.soft_past)).sum(),
        (near * (pixel.past - pixel.near_predicted)).sum(), (broad * (pixel.past - pixel.soft_predicted)).sum(),
        (near * (pixel.sharp - pixel.near)).sum(), (broad * (pixel.soft - pixel.sharp)).sum(), by_state[1], by_state[2],
        by_state[3];
    return {(1 + mix.resharpen) * past + mix.near_detail * near + mix.broad_detail * broad,
            -mix.resharpen * past,
            -mix.broad_detail * broad,
            -mix.near_detail * near,
            mix.relight * past,
            {by_kept * pixel.valid * damping * damping, 0, 0, 0}};
}

// deltas[i] is the derivative by what feeds layer i, before its clamp. From the last, this finds the others, and adds
// the derivative by the weights to `gradient`. deltas[0] is left alone.
void backpropagate(const Network& network, std::span<const AlignedFloats> values, std::span<AlignedFloats> deltas,
                   int columns, std::span<float> gradient) {
    const Kernels& kernels = active_kernels();
    for (size_t i = network.layers.size(); i-- > 0;) {
        const Layer& layer = network.layers[i];
        const float* delta = deltas[i + 1].data();
        kernels.multiply_outer(
            {layer.outputs, layer.inputs, columns, delta, values[i].data(), &gradient[layer.offset]});
        if (layer.has_bias) {
            Eigen::Map<Eigen::RowVectorXf>(&gradient[layer.bias_offset()], layer.outputs) +=
                Eigen::Map<const Eigen::MatrixXf>(delta, columns, layer.outputs).colwise().sum();
        }
        if (i == 0) break;
        const bool skipped_ahead = i + 1 < network.layers.size() && network.layers[i + 1].has_skip;
        const Layer& before = network.layers[i - 1];
        kernels.multiply({layer.inputs, layer.outputs, columns, &network.weights[layer.offset], 1, layer.inputs, delta,
                          columns, deltas[i].data(), columns, -HUGE_VALF, HUGE_VALF, nullptr,
                          skipped_ahead ? deltas[i + 2].data() : nullptr, values[i].data(), before.low, before.high});
    }
}

}  // namespace

Light tone(const Light& light) {
    const Light root = (light.max(0) + toe).sqrt();
    return 1.25F * root / (1 + 0.25F * root);
}

double Unroller::run(const BlendModel& model, Accumulator& accumulator, std::span<const Frame> frames,
                     std::span<const Grid<Light>> references) {
    tapes_.resize(std::max(tapes_.size(), frames.size()));
    pictures_.resize(frames.size());
    for (size_t i = 0; i < frames.size(); ++i) pictures_[i] = accumulator.add(frames[i], &tapes_[i]);
    const double loss = find_slopes(references);

    if (deltas_.empty()) deltas_ = layer_values(model, run_length);
    gradient_.assign(model.weights.size(), 0);
    const int width = pictures_[0].width, height = pictures_[0].height;
    for (Grid<Light>* grid : {&before_.color, &before_.state}) clear(*grid, width, height);
    for (size_t i = frames.size(); i-- > 0;) {
        std::swap(after_, before_);
        for (Grid<Light>* grid : {&before_.color, &before_.state}) clear(*grid, width, height);
        for (Grid<Light>* grid : {&by_predicted_, &by_drift_})
            clear(*grid, frames[i].color.width, frames[i].color.height);
        for (size_t cell = 0; cell < after_.color.cells.size(); ++cell)
            after_.color.cells[cell] += slopes_[i].cells[cell];
        with_wide_code<Rounding::fused>([&] {
            for (const Run& run : tapes_[i].runs) back_through_run(model, tapes_[i], run);
        });
        if (i > 0 && !tapes_[i].evidence.cut) back_through_samples(tapes_[i]);
    }
    return loss;
}

double Unroller::find_slopes(std::span<const Grid<Light>> references) {
    const size_t frames = references.size(), cells = references[0].cells.size();
    slopes_ = pictures_;
    std::vector<Light> errors(frames);
    double sum = 0;
    for (size_t cell = 0; cell < cells; ++cell) {
        for (size_t i = 0; i < frames; ++i)
            errors[i] = tone(pictures_[i].cells[cell]) - tone(references[i].cells[cell]);
        for (size_t i = 0; i < frames; ++i) {
            const Light rise = errors[i] - errors[i > 0 ? i - 1 : i],
                        fall = errors[i] - errors[std::min(i + 1, frames - 1)];
            sum += (errors[i].square() + flicker_weight * rise.square()).sum();
            slopes_[i].cells[cell] =
                2 * (errors[i] + flicker_weight * (rise + fall)) * tone_slope(pictures_[i].cells[cell]);
        }
    }
    sum += least_error * 3 * static_cast<double>(frames * cells);
    const auto scale = static_cast<float>(10 / std::numbers::ln10 / sum);
    for (Grid<Light>& slope : slopes_) {
        for (Light& cell : slope.cells) cell *= scale;
    }
    return 10 * std::log10(sum / (3 * static_cast<double>(frames * cells)));
}

void Unroller::back_through_run(const BlendModel& model, const Tape& tape, const Run& run) {
    Outputs by_mix = Outputs::Zero();
    std::array<PixelSlopes, run_length> slopes;
    for (int i = 0; i < run.count; ++i) {
        slopes[i] = unblend(run.pixels[i], run.mixes[i], after_.color(run.left + i, run.y),
                            after_.state(run.left + i, run.y), by_mix.row(i));
    }
    Eigen::Map<Outputs>(deltas_.back().data()) = by_mix * mix_slopes(run);
    backpropagate(model, run.values, deltas_, run_length, gradient_);

    using Inputs = Eigen::Array<float, run_length, followed_inputs>;
    Inputs by_input;
    const Layer& first = model.layers[0];
    active_kernels().multiply({followed_inputs, first.outputs, run_length, model.weights.data(), 1, first.inputs,
                               deltas_[1].data(), run_length, by_input.data(), run_length, -HUGE_VALF, HUGE_VALF});
    by_input *= (1 - Eigen::Map<const Inputs>(run.values[0].data()).abs()).square();

    const Tap& row = tape.rows[run.y];
    for (int i = 0; i < run.count; ++i) {
        const Pixel& pixel = run.pixels[i];
        if (pixel.valid == 0) continue;
        PixelSlopes& slope = slopes[i];
        const auto by = by_input.row(i);
        const Light unit = pixel.per_unit() * brightness_weights();
        const auto sign = [](const Light& value) -> Light { return (value * 1e20F).max(-1).min(1); };
        slope.past += unit * (by[past_input] + by[detail_input] + by[lost_input] +
                              by[past_size_input] * sign(pixel.past - pixel.sharp));
        slope.soft_past -= unit * by[lost_input];
        slope.soft_predicted += unit * (by[soft_input] - by[detail_input]);
        slope.near_predicted += unit * (by[near_input] + by[near_size_input] * sign(pixel.near_predicted - pixel.near));
        slope.drift += unit * by[drift_input];
        slope.state +=
            Light(by[weight_input] + by[heavy_input] / 8, by[memory_input], by[memory_input + 1], by[memory_input + 2]);

        const Spot spot(Point::Map(pixel.place));
        spread_lanczos(before_.color, spot, unless_clamped(slope.past, pixel.past, pixel.cues.allowed));
        spread_bilinear(before_.color, spot, unless_clamped(slope.soft_past, pixel.soft_past, pixel.cues.allowed));
        spread_bilinear(before_.state, spot, slope.state);
        const Tap& column = tape.columns[run.left + i];
        spread_bilinear(by_predicted_, spot_of(column, row, &Tap::second), slope.soft_predicted);
        spread_bilinear(by_predicted_, spot_of(column, row, &Tap::narrow), slope.near_predicted);
        by_drift_(static_cast<int>(column.nearest), static_cast<int>(row.nearest)) += slope.drift;
    }
}

void Unroller::back_through_samples(const Tape& tape) {
    const int width = by_drift_.width, height = by_drift_.height;
    for (int i = 0; i < width * height; ++i) {
        around(by_predicted_, i % width, i / width, [&](Light& slope) { slope -= by_drift_.cells[i] / 9; });
    }
    const Evidence& evidence = tape.evidence;
    const Point zoom = point(before_.color.width, before_.color.height) / point(width, height);
    for (int i = 0; i < width * height; ++i) {
        const Point place = place_in_history(evidence.frame, i % width, i / width, zoom);
        if (!is_inside(place, before_.color.width, before_.color.height)) continue;
        spread_lanczos(
            before_.color, Spot(place),
            unless_clamped(by_predicted_.cells[i], evidence.predicted.cells[i], evidence.cues.cells[i].allowed));
    }
}

}  // namespace texup::temporal
