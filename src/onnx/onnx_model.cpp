#include "onnx/onnx_model.hpp"

#include <cmath>
#include <set>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/store.hpp"

namespace texup {
namespace {

constexpr int most_scale = 16, most_fixed_side = 4096, most_reach = 80;

// For a run's own features. The rest of the process must fit beside it in 2 GB.
constexpr double working_memory = 1.55e9;

// The files that a model's tensors name as their "location", by the bytes that protobuf gives such an entry. The
// runtime checks them too, but follows links.
std::set<Path> weight_files(std::string_view model, const Path& folder) {
    constexpr std::string_view entry = "\x0a\x08location\x12";
    std::set<Path> files;
    for (size_t at = 0; (at = model.find(entry, at)) != std::string_view::npos;) {
        at += entry.size();
        size_t length = 0;
        for (int shift = 0, more = 1; more != 0 && shift < 28 && at < model.size(); shift += 7, ++at) {
            length |= static_cast<size_t>(model[at] & 0x7f) << shift;
            more = model[at] & 0x80;
        }
        const Path name(model.substr(at, length));
        if (!disk().holds(folder, folder / name))
            fail("it names {}, which is no file in its own folder", name.string());
        files.insert(folder / name);
    }
    return files;
}

OnnxSession open_session(const Path& file, bool on_gpu) {
    set_environment("ORT_DISABLE_TELEMETRY", "1");
    const auto [module, api_base] = about("ONNX models need ONNX Runtime; docs/onnx.md says how to get it", [] {
        return std::pair(module_symbol("texup-onnx", "texup_onnx"), module_symbol("onnxruntime", "OrtGetApiBase"));
    });
    return about("it cannot be run", [&, open = static_cast<const OnnxModule*>(module)->open, base = api_base] {
        return open(base, file, thread_count(), on_gpu);
    });
}

}  // namespace

OnnxModel::OnnxModel(const Path& file, bool on_gpu) : name_(file.string()) {
    const Bytes bytes = read_file(file);
    hash_ = hash_of(bytes);
    for (const Path& weights : weight_files(text_of(bytes), file.parent_path())) hash_ += hash_of_file(weights);
    session_ = open_session(file, on_gpu);
    if (session_.channels == 2 || session_.channels > 4)
        fail("its input has {} channels, and a picture laid out as NCHW has 1, 3 or 4", session_.channels);
    if (std::max(session_.size.width, session_.size.height) > most_fixed_side)
        fail("its input's fixed size is above {} a side", most_fixed_side);
    traits_.channels = session_.channels == 1 ? 1 : 3;
    find_size_and_scale();
    find_reach();
}

// Grain with some larger shapes, as a texture has.
Planes OnnxModel::sample(Size size, int seed) const {
    Random random(seed);
    Planes planes(traits_.channels, Plane(size.width, size.height));
    for (const Rect& block : tiles_of({0, 0, size.width, size.height}, 4)) {
        const float tone = static_cast<float>(random.below(128)) / 255;
        for (const Rect& texel : tiles_of(block, 1)) {
            const float grain = static_cast<float>(random.below(64)) / 255;
            for (size_t c = 0; c < planes.size(); ++c)
                planes[c].at(texel.x, texel.y) = 0.05F * static_cast<float>(c + 1) + tone + grain;
        }
    }
    return planes;
}

// A model of four channels gets an opaque picture, because alpha is not its to enlarge.
Planes OnnxModel::attempt(Planes planes) const {
    if (session_.channels == 4) planes.emplace_back(planes[0].width(), planes[0].height(), 1.0F);
    const std::lock_guard lock(mutex_);
    check_stop();
    try {
        planes = session_.run(planes, should_stop);
    } catch (const std::exception& error) {
        check_stop();
        fail("{}", error.what());
    }
    if (std::ssize(planes) != traits_.channels && (planes.size() != 4 || traits_.channels != 3))
        fail("it makes {} channels of {}", planes.size(), traits_.channels);
    planes.resize(traits_.channels);
    return planes;
}

void OnnxModel::find_size_and_scale() {
    const auto sized = [fixed = session_.size](int side) {
        return Size{fixed.width > 0 ? fixed.width : side, fixed.height > 0 ? fixed.height : side};
    };
    std::string first_cause;
    const auto scale_at = [&](Size size) {
        try {
            const Plane made = attempt(sample(size, 1))[0];
            const int scale = made.width() / size.width;
            if (scale <= most_scale &&
                Size{made.width(), made.height()} == Size{size.width * scale, size.height * scale})
                return scale;
            fail("it makes {}×{} of {}×{}, which is no whole scale from 1 to {}", made.width(), made.height(),
                 size.width, size.height, most_scale);
        } catch (const Error& error) {
            if (first_cause.empty()) first_cause = error.what();
            return 0;
        }
    };
    // Multiples of the windows that such models have, from the cheapest.
    for (const int side : {16, 32, 48, 64, 80, 112, 128, 192, 256}) {
        traits_.least = sized(side);
        traits_.scale = scale_at(traits_.least);
        if (traits_.scale == 0 && sized(side) == sized(side + 1)) break;
        for (int step = 1; traits_.scale > 0 && step <= side; ++step) {
            if (side % step != 0 ||
                (sized(side + step) != traits_.least && scale_at(sized(side + step)) != traits_.scale))
                continue;
            traits_.multiple = step;
            return;
        }
        // It works at one size alone, though it does not say so.
        if (traits_.scale > 0) return static_cast<void>(session_.size = traits_.least);
    }
    fail("it does not upscale a picture: {}", first_cause);
}

// Changes the right end of a strip, and sees how far to the left the result changes.
void OnnxModel::find_reach() {
    const Size fixed = session_.size;
    const int step = traits_.multiple, wanted = std::max(most_reach + 24, traits_.least.width);
    const Size size{fixed.width > 0 ? fixed.width : (wanted + step - 1) / step * step, traits_.least.height};
    const int border = std::min(most_reach + 8, size.width * 3 / 4), scale = traits_.scale;
    const Planes one = sample(size, 1);
    Planes other = sample(size, 2);
    for (size_t c = 0; c < other.size(); ++c) {
        for (int y = 0; y < size.height; ++y) std::copy_n(one[c].row(y), border, other[c].row(y));
    }
    const Planes made = run(one), changed = run(other);
    for (size_t c = 0; c < made.size(); ++c) {
        for (size_t i = 0; i < made[c].size(); ++i) {
            const int distance = border - static_cast<int>(i % made[c].width()) / scale;
            if (std::abs(made[c][i] - changed[c][i]) > 0.5F / 255) traits_.reach = std::max(traits_.reach, distance);
        }
    }
    // A strip shows less than a whole picture would.
    traits_.reach = std::min(traits_.reach + traits_.reach / 4 + 2, most_reach);
    const double texel_bytes = std::max<double>(
        static_cast<double>(session_.working_bytes()) / size.width / size.height, 8.0 * scale * scale * 4);
    const double memory = std::min(working_memory, static_cast<double>(memory_limit()) / 2);
    const int side = std::max({static_cast<int>(std::sqrt(memory / texel_bytes)) / step * step, 4 * step,
                               128 / step * step, traits_.least.height});
    traits_.most = {fixed.width > 0 ? fixed.width : side, fixed.height > 0 ? fixed.height : side};
}

Planes OnnxModel::run(Planes planes) const {
    const Size due{planes[0].width() * traits_.scale, planes[0].height() * traits_.scale};
    return about(traits_.most.width > 0 ? "model " + name_ : "on trial", [&] {
        Planes made = attempt(std::move(planes));
        if (Size{made[0].width(), made[0].height()} != due)
            fail("it gives {}×{} where {}×{} is due", made[0].width(), made[0].height(), due.width, due.height);
        for (const Plane& plane : made) {
            if (!std::ranges::all_of(plane.values(), [](float value) { return std::isfinite(value); }))
                fail("it gives NaN or infinity");
        }
        return made;
    });
}

}  // namespace texup
