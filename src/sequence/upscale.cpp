#include "sequence/upscale.hpp"

#include <chrono>

#include "base/error.hpp"
#include "io/write.hpp"
#include "temporal/sharpen.hpp"

namespace texup::temporal {
namespace {

constexpr int max_side = 16384;

Path output_of(const FrameFile& frame, const SequenceRequest& request) {
    Path name = frame.path.filename();
    return request.output / (request.format == FrameFormat::png ? name.replace_extension(".png") : name);
}

void check(const Sequence& sequence, const SequenceRequest& request) {
    const double scale = request.options.scale;
    const std::string first = sequence.frames[0].path.string();
    if (std::max(sequence.width, sequence.height) * scale > max_side)
        fail("{}: {}×{} at {}× is past the limit of {} pixels a side", first, sequence.width, sequence.height, scale,
             max_side);
    if (const uint64_t bytes = Accumulator::bytes_needed(sequence.width, sequence.height, scale);
        bytes > usable_memory())
        fail("{}: frames of this size take {} MB of memory, and there are {}", first, bytes >> 20,
             usable_memory() >> 20);
    for (const FrameFile& frame : sequence.frames) {
        const Path path = output_of(frame, request);
        if (std::error_code absent; equivalent(path, frame.path, absent))
            fail("{}: the output would replace the input", path.string());
        about(path.string(), [&] { check_free(path, request.existing); });
    }
}

void write(const Grid<Light>& picture, const FrameFile& frame, bool has_alpha, const SequenceRequest& request) {
    const Path path = output_of(frame, request);
    if (request.format == FrameFormat::png)
        return write_image(image_of(picture, has_alpha, Depth::u8), path, request.existing);
    const PassLayout::Place color = frame.layout.places[red].value();
    PassHeader header = about(frame.path.string(), [&] { return read_pass_headers(frame.path).at(color.part); });
    header.channels = {"R", "G", "B", "A"};
    header.channels.resize(3 + has_alpha);
    header.jitter.reset();
    about(path.string(), [&] {
        NewFile file(path, request.existing);
        write_passes(image_of(picture, has_alpha, header.depths.at(color.channel)), header, file);
        file.commit();
    });
}

}  // namespace

void upscale_sequence(const Sequence& sequence, const SequenceRequest& request,
                      const std::function<void(const FrameResult&)>& done) {
    const BlendModel model = load_blend_model(request.model);
    check(sequence, request);
    remove_abandoned_files(request.output);
    Accumulator accumulator({request.method, request.options.scale, sequence.is_jittered(), &model});
    for (const FrameFile& file : sequence.frames) {
        const Frame frame = read_frame(file);
        if (frame.color.width != sequence.width || frame.color.height != sequence.height)
            fail("{}: the file has changed", file.path.string());
        const auto start = std::chrono::steady_clock::now();
        const Grid<Light>& picture = accumulator.add(frame);
        const Grid<Light> crisper = request.sharpen > 0 ? sharpened(picture, request.sharpen) : Grid<Light>{};
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        write(crisper.empty() ? picture : crisper, file, sequence.has_alpha, request);
        done({file, accumulator.cut(), time.count()});
    }
}

}  // namespace texup::temporal
