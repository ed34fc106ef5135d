#pragma once

#include "network/integers.hpp"
#include "temporal/evidence.hpp"
#include "temporal/learned.hpp"
#include "temporal/resample.hpp"

namespace texup::temporal {

struct Settings {
    Method method = Method::learned;
    double scale = 2;
    bool jittered = true;
    const BlendModel* model = nullptr;  // for `learned`
};

using Pixel = PixelOf<float, Light>;
using Mix = MixOf<float>;

// A run of pixels, as training needs it.
struct Run {
    int left = 0, y = 0, count = 0;
    std::array<Pixel, run_length> pixels;
    std::array<Mix, run_length> mixes;
    std::vector<AlignedFloats> values;  // of the network's layers
};

// All that went into one frame.
struct Tape {
    Evidence evidence;
    std::vector<Tap> columns, rows;
    std::vector<Run> runs;
};

// Takes the frames of one sequence in order, all of one size. The result does not depend on the thread count.
class Accumulator {
public:
    explicit Accumulator(const Settings& settings) : settings_(settings), examiner_(settings.method) {}

    // The picture holds until the next call. With a tape, it is the history, not yet steadied.
    const Grid<Light>& add(const Frame& frame, Tape* tape = nullptr);

    // Whether the last frame began a new shot.
    bool cut() const { return cut_; }

    // Roughly, with one frame and its picture.
    static uint64_t bytes_needed(int width, int height, double scale);

private:
    void make(const PixelRun& run, const IntegerModel* integers, std::vector<AlignedFloats>& values, Run* taped);

    Settings settings_;
    Examiner examiner_;
    History history_, next_;
    Grid<Light> shown_;
    bool cut_ = false;
};

}  // namespace texup::temporal
