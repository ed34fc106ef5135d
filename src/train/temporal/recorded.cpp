#include "base/error.hpp"
#include "io/read.hpp"
#include "sequence/sequence.hpp"
#include "train/temporal/clip.hpp"

namespace texup::temporal {
namespace {

template <class T>
Grid<T> part_of(const Grid<T>& grid, const Rect& rect) {
    Grid<T> part(rect.width, rect.height);
    for (int y = 0; y < rect.height; ++y) std::copy_n(&grid(rect.x, rect.y + y), rect.width, &part(0, y));
    return part;
}

}  // namespace

bool is_recorded_clip(const Path& folder) {
    std::error_code absent;
    return is_directory(folder / reference_folder, absent);
}

Clip read_clip(const Path& folder) {
    const Sequence sequence = open_sequence(folder, {.jitter_advice = "training needs it"});
    Clip clip;
    clip.jittered = sequence.is_jittered();
    for (const FrameFile& file : sequence.frames) {
        const Path path = folder / reference_folder / file.path.filename();
        const Image reference = about(path.string(), [&] { return read_image(path); });
        const int scale = reference.width / sequence.width;
        if (clip.frames.empty()) clip.scale = scale;
        if (scale < 1 || scale > 3 || scale != clip.scale || reference.width != scale * sequence.width ||
            reference.height != scale * sequence.height || reference.colors != 3) {
            fail("{}: the references must all be RGB, and 1, 2 or 3 times the frames' size", path.string());
        }
        clip.frames.push_back(read_frame(file));
        clip.references.push_back(light_of(reference));
        if (!std::ranges::all_of(clip.references.back().cells, [](const Light& light) { return light.allFinite(); }))
            fail("{}: a reference must hold no NaN or infinity", path.string());
    }
    return clip;
}

Clip cropped_clip(const Clip& whole, int crop, Random& random) {
    const int scale = static_cast<int>(whole.scale), side = 2 * crop / scale;
    const Grid<Light>& first = whole.frames[0].color;
    Rect rect{0, 0, std::min(side, first.width), std::min(side, first.height)};
    rect.x = random.below(first.width - rect.width + 1);
    rect.y = random.below(first.height - rect.height + 1);
    constexpr int longest = 64;
    const int count = std::min<int>(longest, std::ssize(whole.frames)),
              start = random.below(static_cast<int>(whole.frames.size()) - count + 1);
    Clip clip{whole.scale, whole.jittered, {}, {}};
    for (int i = start; i < start + count; ++i) {
        const Frame& frame = whole.frames[i];
        clip.frames.push_back({part_of(frame.color, rect), part_of(frame.geometry, rect), frame.jitter});
        clip.references.push_back(part_of(whole.references[i], rect.scaled(scale)));
    }
    return clip;
}

}  // namespace texup::temporal
