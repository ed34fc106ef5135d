#pragma once

#include "temporal/cut.hpp"
#include "temporal/locks.hpp"
#include "temporal/mend.hpp"
#include "temporal/occlusion.hpp"
#include "temporal/thin.hpp"

// The work at the input's size: what each sample says about the history.
namespace texup::temporal {

enum class Method { taau, locks, learned };
constexpr auto names(Method) { return std::array{"taau", "locks", "learned"}; }

// At the output's size. Empty before the first frame.
struct History {
    Grid<Light> color;
    Grid<Light> state;  // the weight of the samples in the colour, then three values of the network's own
};

// A residual is a sample less the history at its place. Sizes are in units of brightness, over 3×3 samples.
struct Cues {
    Bounds seen;
    Bounds allowed;        // for the history: wider, and with the lock
    Light drift;           // the mean residual
    Eigen::Array3f grain;  // the structure tensor's xx, yy and 2xy, with a larger eigenvalue of 1
    float contrast;        // of `seen`
    float predicted_contrast;
    float unit;  // the contrast, or the lock's; never zero
    float ridge;
    float error;        // the residuals' root mean square
    float usual_error;  // the same over the last frames, less the drift
    float usual_drift;
};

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

class Examiner {
public:
    explicit Examiner(Method method) : method_(method) {}

    // After a cut, the evidence is that of a first frame. It holds until the next call.
    const Evidence& examine(const Frame& frame, const History& history);

    void redraw_wires(Grid<Light>& picture) { thin_.redraw(evidence_.frame, picture); }

private:
    // What a sample hands on to the next frame.
    struct Trace {
        Lock lock;
        Eigen::Array3f structure = Eigen::Array3f::Zero();
        float error = 0, drift = 0;
        Point remainder = Point::Zero();  // of the motion, which traces follow in whole pixels
    };

    void predict(const Frame& raw, const History& history);
    void bound();
    void compare();

    Method method_;
    Mender mender_;
    ThinObjects thin_;
    Occluders occluders_;
    CutDetector cuts_;
    Grid<float> ridges_, brightness_;
    Grid<Light> earlier_;  // the last frame's samples
    Grid<Trace> traces_, old_traces_;
    Evidence evidence_;
};

}  // namespace texup::temporal
