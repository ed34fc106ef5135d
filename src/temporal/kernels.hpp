#pragma once

#include "temporal/records.hpp"

// The work on each sample and each pixel, with a vector lane for each. See network/kernels.cpp.
namespace texup::temporal {

// Output pixels are made in runs of this many, which stay in the cache.
constexpr int run_length = 64;

// Lanczos's weights for the cells from 2 before to 3 after a point, for each of its fractions. Each stands four times,
// once for each channel.
constexpr int lanczos_phases = 256;
struct LanczosTable {
    alignas(32) float weights[lanczos_phases + 1][6][4];
};
extern const LanczosTable lanczos_table;

// The grids of a Frame and its Evidence.
struct Samples {
    int width, height;
    const float *color, *geometry;
    float *predicted, *cues, *summary, *flow;
};

// The grids of a History, which are null if there is none, and the output's size.
struct Past {
    int width, height;
    const float *color, *state;
    float zoom[2];
};

// Columns of zeros that a row of ridges has in addition: one before it, and the rest after it.
constexpr int ridge_margin = 17;

struct Examination {
    Samples samples;
    Past past;
    float jitter[2];
    float widening;          // of the clamp, in grain
    const float* occluders;  // null for the method without locks, reactive mask and uncovered pixels
    float* ridges;
    const float* old_traces;  // may be null
    float* traces;
};

// The network's inputs and outputs: a row of run_length for each.
constexpr int blend_inputs = 36, blend_outputs = 12;
constexpr float least_doubt = 0.004F, least_broad = 0.001F, largest_share = 1.5F, largest_output = 30;

struct PixelRun {
    Samples samples;
    Past past;
    // Without jitter the samples never come closer to a pixel, and the narrow filter would only draw blocks.
    bool jittered;
    int left, y, count;
    const TapOf<float>* columns;  // all of them
    const TapOf<float>* row;
    void* pixels;  // room for a run's, which the kernels lay out as they like
};

struct Blended {
    float *color, *state, *shown;  // at the run's first pixel
    float *pixels, *mixes;         // for training, as records of floats; or null
};

struct TemporalKernels {
    // Each does one row of samples, and needs the one before it done for the rows beside that.
    void (*predict)(const Examination&, int y);
    void (*bound)(const Examination&, int y);
    void (*compare)(const Examination&, int y);

    // The steps of a run of pixels, in order. The network goes before the last.
    void (*gather)(const PixelRun&);
    void (*describe)(const PixelRun&, float* inputs);
    // Without outputs, rules make the mix.
    void (*blend)(const PixelRun&, const float* outputs, const Blended&);
};

#ifdef TEXUP_ISA
namespace TEXUP_ISA {
void predict(const Examination& given, int y);
void bound(const Examination& given, int y);
void compare(const Examination& given, int y);
void gather(const PixelRun& run);
void describe(const PixelRun& run, float* inputs);
void blend(const PixelRun& run, const float* outputs, const Blended& given);
constexpr TemporalKernels kernels{predict, bound, compare, gather, describe, blend};
}  // namespace TEXUP_ISA
#endif

}  // namespace texup::temporal
