#pragma once

#include "network/patch.hpp"

// A Value is a float and a Color four of them, or in the kernels each is a vector of those. Records pass between the
// two forms four floats at a time, so they are padded to that.
namespace texup::temporal {

template <class Color>
struct BoundsOf {
    Color low, high;
};

// What a sample says about the history. A residual is a sample less the history at its place. Sizes are in units of
// brightness, over 3×3 samples.
template <class Value, class Color>
struct CuesOf {
    BoundsOf<Color> seen;
    BoundsOf<Color> allowed;  // for the history: wider, and with the lock
    Color drift;              // the mean residual
    Value grain[3];           // the structure tensor's xx, yy and 2xy, with a larger eigenvalue of 1
    Value contrast;           // of `seen`
    Value unit;               // the contrast, or the lock's; never zero
    Value ridge;
    Value predicted_contrast;
    Value error;        // the residuals' root mean square
    Value usual_error;  // the same over the last frames, less the drift
    Value usual_drift;
    Value unused[2];
};

// What a sample hands on to the next frame.
template <class Value, class Color>
struct TraceOf {
    // The colours round a thin feature. The history may keep them for some frames in which the samples miss it.
    BoundsOf<Color> lock;
    Value lock_frames;
    Value structure[3];
    Value error, drift;
    Value remainder[2];  // of the motion, which traces follow in whole pixels
};

// Where an output column, or row, lies among a frame's samples.
template <class Value>
struct TapOf {
    Value first;    // the sample before it; may be -1
    Value nearest;  // always inside
    Value second;   // the next sample's bilinear share
    Value narrow;   // its share under a filter as wide as an output pixel
    Value offset;   // to the nearest, in output pixels
    Value lanczos[6];
    Value unused;
};

// All that the blend of one output pixel needs.
template <class Value, class Color>
struct PixelOf {
    Color sharp, soft, near;               // the samples under Lanczos's filter, the bilinear one and the narrow one
    Color past, soft_past;                 // the history under the first two, clamped
    Color soft_predicted, near_predicted;  // what `soft` and `near` would be if the history were right
    Color state;
    Color wide;                 // Evidence::summary, over 9×9 samples
    CuesOf<Value, Color> cues;  // the nearest sample's
    Value place[2];             // in the history
    Value distance, across;     // to the nearest sample, squared: in all, and across the grain
    Value valid;                // 0 if there is no history; the terms above then stand in for it
    Value reactive, uncovered;
    Value speed;     // in output pixels
    Value blur;      // from reading between the history's pixels; 0 to 1
    Value slip;      // between the motion that it took from the nearest surface, and its samples' own
    Value parallax;  // between the four nearest samples' motions
    Value excess;    // of the history beyond the clamp

    // Differences are measured in this part of the local contrast, so exposure does not matter.
    Value per_unit() const { return 4 / cues.unit; }
};

// A pixel is a running mean. The methods differ only in the mix that they give each.
template <class Value>
struct MixOf {
    Value doubt;                      // the history counts for at most 1 / doubt samples
    Value near, broad;                // the weights of the narrow and the Lanczos reconstruction
    Value relight;                    // the share of the drift that is added to the history
    Value resharpen;                  // of the history, against the blur of reading it
    Value near_detail, broad_detail;  // the share of the history's detail that each reconstruction is given
    Value near_softening, broad_softening;
    Value memory[3];
};

// The three pictures that are averaged, and their weights.
template <class Value, class Color>
struct Candidates {
    Color past, near, broad;
    Value kept, total;

    TEXUP_PATCH Candidates(const PixelOf<Value, Color>& pixel, const MixOf<Value>& mix)
        : past(pixel.past + mix.relight * pixel.cues.drift + mix.resharpen * (pixel.past - pixel.soft_past)),
          near(pixel.near + mix.near_detail * (pixel.past - pixel.near_predicted) +
               mix.near_softening * (pixel.sharp - pixel.near)),
          broad(pixel.sharp + mix.broad_detail * (pixel.past - pixel.soft_predicted) +
                mix.broad_softening * (pixel.soft - pixel.sharp)),
          // A reactive share of r leaves the history at most 1 - r of the pixel.
          kept(pixel.valid * pixel.state[0] /
               (1 + (mix.doubt + pixel.reactive / (mix.near + mix.broad)) * pixel.state[0])),
          total(kept + mix.near + mix.broad) {}

    TEXUP_PATCH Color mean(const MixOf<Value>& mix) const {
        return broad + (1 / total) * (kept * (past - broad) + mix.near * (near - broad));
    }
};

}  // namespace texup::temporal
