#pragma once

#include <span>

#include "temporal/evidence.hpp"
#include "temporal/resample.hpp"

namespace texup::temporal {

// Output pixels are made in runs of this many, which stay in the first cache.
constexpr int run_length = 64;

// Where an output column, or row, lies among a frame's samples.
struct Tap {
    int first;     // the sample before it; may be -1
    int nearest;   // always inside
    float second;  // the next sample's bilinear share
    float narrow;  // its share under a filter as wide as an output pixel
    float offset;  // to the nearest, in output pixels
    const LanczosTaps* lanczos;
};

// All that the blend of one output pixel needs.
struct Pixel {
    Light sharp, soft, near;               // the samples under Lanczos's filter, the bilinear one and the narrow one
    Light past, soft_past;                 // the history under the first two, clamped
    Light soft_predicted, near_predicted;  // what `soft` and `near` would be if the history were right
    Light state;
    Light wide;  // Evidence::summary, over 9×9 samples
    const Cues* cues;
    Spot spot;               // in the history
    float distance, across;  // to the nearest sample, squared: in all, and across the grain
    float valid;             // 0 if there is no history; the terms above then stand in for it
    float reactive, uncovered;
    float speed;     // in output pixels
    float blur;      // from reading between the history's pixels; 0 to 1
    float slip;      // between the motion that it took from the nearest surface, and its samples' own
    float parallax;  // between the four nearest samples' motions
    float excess;    // of the history beyond the clamp
};

// The nearest sample's weight, close to a Gaussian. Along an edge or a wire, a far sample is as good as a near one.
inline float closeness(const Pixel& pixel) {
    const float root = 1 / (1 + 1.8F * pixel.across + 0.2F * pixel.distance);
    return root * root * root * root;
}

class Gatherer {
public:
    // Both must outlive it. Without jitter the samples never come closer to a pixel, and the narrow filter would
    // only draw blocks.
    Gatherer(const Evidence& evidence, const History& history, int width, int height, bool jittered);

    // The pixels from (left, y) on; at most run_length.
    void gather(int left, int y, std::span<Pixel> pixels) const;

    const Tap& column(int x) const { return columns_[x]; }
    const Tap& row(int y) const { return rows_[y]; }
    const Point& zoom() const { return zoom_; }
    bool jittered() const { return jittered_; }

private:
    void read_samples(int left, int y, std::span<Pixel> pixels) const;
    void read_history(std::span<Pixel> pixels) const;

    const Evidence& evidence_;
    const History& history_;
    bool has_history_, jittered_;
    Point zoom_;
    std::vector<Tap> columns_, rows_;
};

}  // namespace texup::temporal
