#pragma once

#include "temporal/cut.hpp"
#include "temporal/mend.hpp"
#include "temporal/occlusion.hpp"
#include "temporal/thin.hpp"

namespace texup::temporal {

enum class Method { taau, locks, learned };
constexpr auto names(Method) { return std::array{"taau", "locks", "learned"}; }

// At the output's size. Empty before the first frame.
struct History {
    Grid<Light> color;
    Grid<Light> state;  // the weight of the samples in the colour, then three values of the network's own
};

using Cues = CuesOf<float, Light>;

struct Evidence {
    Frame frame;            // mended
    Grid<Light> predicted;  // the history at each sample, clamped; the sample itself where there is none
    Grid<Cues> cues;
    Grid<Light> summary;  // the drift, the error, the contrast and the share that is uncovered, to average more widely
    Grid<Light> flow;     // motion across and down, how much is uncovered, and reactive
    bool cut = false;
};

// Where a sample was, in the cells of a history `zoom` times the size.
inline Point place_in_history(const Frame& frame, int x, int y, const Point& zoom) {
    return (point(x, y) + 0.5F - frame.jitter + frame.geometry(x, y).motion) * zoom - 0.5F;
}

// Finds what each sample says about the history.
class Examiner {
public:
    explicit Examiner(Method method) : method_(method) {}

    // After a cut, the evidence is that of a first frame. It holds until the next call.
    const Evidence& examine(const Frame& frame, const Past& past);

    Samples samples();
    void redraw_wires(Grid<Light>& picture) { thin_.redraw(evidence_.frame, picture); }

private:
    Examination job(const Past& past);
    void predict(const Frame& raw, const Past& past);
    void compare();

    Method method_;
    Mender mender_;
    ThinObjects thin_;
    Occluders occluders_;
    CutDetector cuts_;
    Grid<float> ridges_;
    Grid<Light> earlier_;  // the last frame's samples
    Grid<TraceOf<float, Light>> traces_, old_traces_;
    Evidence evidence_;
};

}  // namespace texup::temporal
