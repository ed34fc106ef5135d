// Gives each output pixel its mix, by the rules or through the network, and blends it.
#include "temporal/rules.hpp"

namespace texup::temporal::TEXUP_ISA {
namespace {

// exp(4 asinh(x / 2)): as wide a range as an exponential, for one square root.
TEXUP_PATCH Floats positive(Floats x) { return square(square(0.5F * (x + root(x * x + 4)))); }

TEXUP_PATCH Floats squashed(Floats x) { return x / (1 + magnitude(x)); }

// Every input lies between -1 and 1. Changing one makes a new version of the model file.
TEXUP_PATCH void describe(const PixelRun& run, const Pixel& pixel, float* input) {
    const auto put_plain = [&input](Floats value) {
        store(value, input);
        input += run_length;
    };
    const auto put = [&](Floats value) { put_plain(squashed(value)); };
    const Cues& cues = pixel.cues;
    const Floats unit = pixel.per_unit(), wide_unit = 4 / pixel.wide[2];
    const Colors past = pixel.past - pixel.sharp, near = pixel.near_predicted - pixel.near;
    put(unit * brightness(past));
    put(unit * brightness(pixel.soft_predicted - pixel.soft));
    put(unit * brightness(near));
    put(unit * brightness(pixel.past - pixel.soft_predicted));
    put(unit * brightness(pixel.past - pixel.soft_past));
    put(unit * brightness(magnitudes(past)));
    put(unit * brightness(magnitudes(near)));
    put(unit * brightness(cues.drift));
    put(pixel.state[0] / 8);
    TEXUP_UNROLL for (const Floats& value : pixel.state.channels) put(value);
    put(unit * brightness(pixel.near - pixel.sharp));
    put(unit * brightness(pixel.soft - pixel.sharp));
    put(unit * brightness(pixel.past - within(cues.seen, pixel.past)));
    put(unit / 16 * size_of(cues.allowed));
    put(unit * pixel.excess);
    put(unit * cues.error);
    put(unit * cues.usual_error);
    put(unit * 2 * cues.usual_drift);
    put(unit / 4 * cues.predicted_contrast);
    put(unit / 2 * cues.ridge);
    put(unit / 4 * pixel.wide[2]);
    put(wide_unit * 4 * magnitude(pixel.wide[0]));
    put(wide_unit * pixel.wide[1]);
    put(unit * 0.05F * sum_of(without_alpha(magnitudes(pixel.soft))));
    put(pixel.slip * 2);
    put(pixel.speed * 4);
    put(pixel.uncovered + pixel.wide[3]);
    put(unit / 4 * cues.contrast);
    put(pixel.distance);
    put(pixel.across * 2);
    put_plain(pixel.blur);
    put_plain(every(run.past.zoom[0] - 2));
    put_plain(every(run.jittered ? 0 : 1));
}

TEXUP_PATCH Mix mix_from(const float* outputs, const Pixel& pixel) {
    const auto raw = [outputs](int row) {
        return clamped(load(outputs + row * run_length), -largest_output, largest_output);
    };
    const auto share = [&](int row) { return largest_share * squashed(raw(row)); };
    return {least_doubt + 0.1F * positive(raw(0)),
            closeness(pixel) * positive(0.5F * raw(1)),
            least_broad + 0.05F * positive(raw(2)),
            squashed(0.03F * positive(raw(3))),
            share(4),
            share(5),
            share(6),
            share(7),
            share(8),
            {share(9), share(10), share(11)}};
}

// A running mean still trembles with each new sample. Where nothing moves, the picture follows small changes slowly.
// The history never sees this.
TEXUP_PATCH Colors steadied(const Pixel& pixel, const Colors& color, const Colors& shown) {
    const Colors change = color - shown;
    const Floats size = 5 * brightness(magnitudes(change)) / pixel.cues.unit, youth = 1 / (1 + pixel.state[0]);
    return within(pixel.cues.allowed, color - greater(0.8F - size * size - youth * youth, 0) * change);
}

}  // namespace

void describe(const PixelRun& run, float* inputs) {
    for (int i = 0; i < run.count; i += lane_count)
        describe(run, static_cast<const Pixel*>(run.pixels)[i / lane_count], inputs + i);
}

void blend(const PixelRun& run, const float* outputs, const Blended& given) {
    const Blended to = given;  // a copy, which the stores cannot alias
    const auto* pixels = static_cast<const Pixel*>(run.pixels);
    // Apart, so that one pixel's divisions need not wait for another's.
    Mix mixes[run_length / lane_count];
    for (int i = 0, v = 0; i < run.count; i += lane_count, ++v)
        mixes[v] = outputs ? mix_from(outputs + i, pixels[v]) : mix_by_rule(pixels[v]);
    for (int i = 0, v = 0; i < run.count; i += lane_count, ++v) {
        const Pixel& pixel = pixels[v];
        const Mix& mix = mixes[v];
        const Ints columns = counted_from(i, run.count);
        const Places<Colors> cells(columns);
        cells.prefetch(to.color, run_length), cells.prefetch(to.state, run_length),
            cells.prefetch(to.shown, run_length);
        const Candidates candidates(pixel, mix);
        const Colors color = within(pixel.cues.allowed, candidates.mean(mix));
        cells.write(color, to.color);
        cells.write({candidates.total * (1 - pixel.reactive), mix.memory[0], mix.memory[1], mix.memory[2]}, to.state);
        const Ints is_still = (pixel.valid >= 1) & (pixel.speed <= 0.005F);
        cells.write(any(is_still) ? either(is_still, steadied(pixel, color, cells.four(to.shown)), color) : color,
                    to.shown);
        if (!to.pixels) continue;
        Places<Pixel>(columns).write(pixel, to.pixels);
        Places<Mix>(columns).write(mix, to.mixes);
    }
}

}  // namespace texup::temporal::TEXUP_ISA
