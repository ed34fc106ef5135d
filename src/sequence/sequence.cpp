#include "sequence/sequence.hpp"

#include "base/error.hpp"
#include "io/codec.hpp"

namespace texup::temporal {
namespace {

// The last number in a name is the frame's.
void list_frames(const Path& folder, Sequence& sequence) {
    std::error_code problem;
    std::vector<Path> paths{std::filesystem::directory_iterator(folder, problem), {}};
    if (problem) fail("{}: cannot list this folder: {}", folder.string(), problem.message());
    std::ranges::sort(paths);
    std::string pattern;
    for (const Path& path : paths) {
        const std::string stem = path.stem().string();
        if (format_named_by(path) != format_named_by("*.exr") || stem.starts_with("._") || is_directory(path, problem))
            continue;
        constexpr const char* digits = "0123456789";
        const size_t end = stem.find_last_of(digits) + 1, start = stem.find_last_not_of(digits, end - 1) + 1;
        if (end == 0) {
            sequence.passed_over.push_back(path);
            continue;
        }
        const std::string own = stem.substr(0, start) + "#" + stem.substr(end);
        if (sequence.frames.empty()) pattern = own;
        if (own != pattern)
            fail("{} and {} are of different sequences; keep one in a folder", sequence.frames[0].path.string(),
                 path.string());
        if (end - start > 18) fail("{}: a frame's number has at most 18 digits", path.string());
        sequence.frames.push_back({path, std::stoll(stem.substr(start)), {}});
    }
    if (sequence.frames.empty()) fail("{}: no numbered EXR frames in this folder", folder.string());
    std::ranges::stable_sort(sequence.frames, {}, &FrameFile::number);
    for (size_t i = 1; i < sequence.frames.size(); ++i) {
        const FrameFile &before = sequence.frames[i - 1], &after = sequence.frames[i];
        if (after.number == before.number)
            fail("{} and {} have the same number", before.path.string(), after.path.string());
        if (after.number > before.number + 1)
            fail("{}: frame {} is missing, between {} and {}", folder.string(), before.number + 1,
                 before.path.filename().string(), after.path.filename().string());
    }
}

Point jitter_of(const std::vector<PassHeader>& headers, int64_t number, const SequenceOptions& options) {
    for (const PassHeader& header : headers) {
        if (!header.jitter) continue;
        const std::vector<float>& jitter = *header.jitter;
        if (jitter.size() != 2 || !(std::abs(jitter[0]) <= 1 && std::abs(jitter[1]) <= 1))
            fail("its jitter attribute is not two floats from -1 to 1, in pixels");
        return {jitter[0], jitter[1]};
    }
    if (!options.jitter) fail("it has no jitter attribute; {}", options.jitter_advice);
    return options.jitter == JitterPattern::halton ? halton_jitter(number, options.scale) : Point::Zero();
}

}  // namespace

bool Sequence::is_jittered() const {
    return std::ranges::any_of(frames,
                               [&](const FrameFile& frame) { return (frame.jitter != frames[0].jitter).any(); });
}

Sequence open_sequence(const Path& folder, const SequenceOptions& options) {
    Sequence sequence;
    list_frames(folder, sequence);
    std::optional<std::array<int, 4>> window;
    for (FrameFile& frame : sequence.frames) {
        about(frame.path.string(), [&] {
            const std::vector<PassHeader> headers = read_pass_headers(frame.path);
            frame.layout = find_passes(headers, options.layer);
            for (const auto& place : frame.layout.places) {
                if (!place) continue;
                const PassHeader& header = headers[place->part];
                const std::array own{header.width, header.height, header.left, header.top};
                if (!window) window = own;
                const auto [width, height, left, top] = *window;
                if (header.width != width || header.height != height)
                    fail("its size is {}×{}, but the sequence's is {}×{}", header.width, header.height, width, height);
                if (own != *window)
                    fail("its data window starts at {},{}, but the sequence's at {},{}", header.left, header.top, left,
                         top);
                sequence.width = width;
                sequence.height = height;
            }
            frame.jitter = jitter_of(headers, frame.number, options);
        });
        sequence.has_alpha |= frame.layout.places[alpha].has_value();
    }
    return sequence;
}

}  // namespace texup::temporal
