#pragma once

#include "temporal/frame.hpp"

namespace texup::temporal {

// A wire thinner than a pixel falls between the samples of some frames, and its history would then move with what lies
// behind it. This follows such things for a few frames, and puts their depth and motion back.
class ThinObjects {
public:
    void restore(Frame& frame);
    void forget() { pieces_.clear(); }

private:
    struct Piece {
        Point at;
        Point slip;  // its motion less that of its backdrop, which holds when the camera jerks
        Point motion;
        float depth;
        int age;
    };

    std::vector<Piece> pieces_;
};

}  // namespace texup::temporal
