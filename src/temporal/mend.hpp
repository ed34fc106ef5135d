#pragma once

#include "temporal/frame.hpp"

namespace texup::temporal {

// Keeps NaN, infinity and fireflies out of the history.
class Mender {
public:
    // Copies `raw`, and mends the copy.
    void mend(const Frame& raw, Frame& mended);
    void forget() { sparks_.clear(); }

private:
    // A lone bright sample. It is a firefly the first time, and a star or a glint when it comes again.
    struct Spark {
        Point at;
        int age;
    };

    std::vector<Spark> sparks_;
    Grid<float> peaks_;  // each sample's largest channel, of either sign
    Grid<uint8_t> expected_;
};

}  // namespace texup::temporal
