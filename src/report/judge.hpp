#pragma once

#include "base/glob.hpp"
#include "report/gates.hpp"
#include "texture/treatment.hpp"

namespace texup {

// What comparing and evaluating share.
struct Judging {
    Scoring scoring;
    Gates gates;
    std::vector<Glob> exclude;
    bool pictures = false;               // for the page
    Path diff;                           // a heat map for one result, or else a folder of them; may be empty
    Existing existing = Existing::keep;  // of a picture there that is no heat map
};

// Two files, or two folders matched by relative path.
Report compare(const Path& reference, const Path& test, const Judging& judging);

struct Contender {
    std::string name;
    Settings settings;
    bool gated = false;
};

// Reduces each texture, enlarges it by each method, and scores that against the original.
Report evaluate(const std::vector<Path>& inputs, Filter reduce, double scale, const std::vector<Contender>& methods,
                const Judging& judging);

}  // namespace texup
