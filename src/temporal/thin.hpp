#pragma once

#include "temporal/frame.hpp"

namespace texup::temporal {

// A wire thinner than a pixel falls between the samples of some frames, and its history would then move with what lies
// behind it. This follows such things for a few frames, and puts their depth, motion and contrast back.
class ThinObjects {
public:
    void restore(Frame& frame);

    // For the picture that was made of that frame. Where a moving wire was missed and has faded, it gets back what it
    // had when it was last seen.
    void redraw(const Frame& frame, Grid<Light>& picture);

    void forget() { pieces_.clear(); }

private:
    struct Piece {
        Point at;
        Point slip;  // its motion less that of its backdrop, which holds when the camera jerks
        Point motion;
        float depth;
        int age;
        int across;          // the axis along which it is thin
        Light contrast;      // with its backdrop
        float strength = 0;  // how many pixels of that the picture showed
    };

    std::vector<Piece> pieces_;
};

}  // namespace texup::temporal
