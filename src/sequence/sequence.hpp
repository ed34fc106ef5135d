#pragma once

#include "io/passes.hpp"
#include "temporal/frame.hpp"

namespace texup::temporal {

// Below a sequence's folder: the full-size pictures that its frames should give, under the same names.
constexpr const char* reference_folder = "reference";

enum class JitterPattern { halton, none };
constexpr auto names(JitterPattern) { return std::array{"halton", "none"}; }

enum Pass { red, green, blue, alpha, motion_x, motion_y, distance, reactive, pass_count };

// Where a file keeps its passes.
struct PassLayout {
    struct Place {
        int part, channel;
    };

    std::array<std::optional<Place>, pass_count> places;
    bool motion_up = false;  // Blender's Y
};

// Fails if a pass is missing, or if several layers have them all and `layer` names none.
PassLayout find_passes(const std::vector<PassHeader>& headers, const std::string& layer);

struct FrameFile {
    Path path;
    int64_t number = 0;
    PassLayout layout;
    Point jitter = Point::Zero();
};

struct Sequence {
    std::vector<FrameFile> frames;
    std::vector<Path> passed_over;  // EXR files without a number
    int width = 0, height = 0;
    bool has_alpha = false;

    bool is_jittered() const;
};

struct SequenceOptions {
    std::optional<JitterPattern> jitter = {};  // for frames without the attribute
    double scale = 2;
    std::string layer = {};
    std::string jitter_advice = "say --jitter halton or --jitter none";
};

// Checks the numbers and every frame's header, so that a fault shows before any work is done.
Sequence open_sequence(const Path& folder, const SequenceOptions& options);

Frame read_frame(const FrameFile& file);

// In texup's own channels, with the jitter.
void write_frame(const Frame& frame, const Path& path, Existing existing);

}  // namespace texup::temporal
