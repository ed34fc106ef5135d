#include <fmt/ranges.h>

#include <map>

#include "base/names.hpp"
#include "sequence/sequence.hpp"

namespace texup::temporal {
namespace {

using Names = std::array<const char*, pass_count>;
constexpr Names own_names{"R", "G", "B", "A", "motion.X", "motion.Y", "Z", "reactive"};
// After the view layer's name. The last is a value AOV.
constexpr Names blender_names{"Combined.R", "Combined.G", "Combined.B", "Combined.A",
                              "Vector.X",   "Vector.Y",   "Depth.Z",    "reactive.X"};

struct Candidate {
    std::string layer;
    PassLayout layout;
    std::vector<std::string> missing;
};

Candidate look_for(const std::vector<PassHeader>& headers, const std::string& layer) {
    const bool blender = !layer.empty();
    Candidate found{layer, {{}, blender}, {}};
    for (int pass = 0; pass < pass_count; ++pass) {
        const std::string name = blender ? layer + "." + blender_names[pass] : own_names[pass];
        std::optional<PassLayout::Place>& place = found.layout.places[pass];
        for (int part = 0; part < std::ssize(headers) && !place; ++part) {
            const std::vector<std::string>& channels = headers[part].channels;
            auto at = std::ranges::find(channels, name);
            if (at == channels.end()) at = std::ranges::find(channels, lower_case(name), lower_case);
            if (at != channels.end()) place = {part, static_cast<int>(at - channels.begin())};
        }
        if (!place && pass != alpha && pass != reactive) found.missing.push_back(name);
    }
    return found;
}

std::vector<std::string> view_layers(const std::vector<PassHeader>& headers) {
    const std::string ending = std::string(".") + blender_names[red];
    std::vector<std::string> layers;
    for (const PassHeader& header : headers) {
        for (const std::string& name : header.channels) {
            if (name.ends_with(ending)) layers.push_back(name.substr(0, name.size() - ending.size()));
        }
    }
    return layers;
}

}  // namespace

PassLayout find_passes(const std::vector<PassHeader>& headers, const std::string& layer) {
    const std::vector<std::string> layers = view_layers(headers);
    if (!layer.empty() && std::ranges::count(layers, layer) == 0)
        fail("no view layer is named '{}'; it has {}", layer,
             layers.empty() ? "none" : fmt::to_string(fmt::join(layers, ", ")));
    std::vector<Candidate> candidates{look_for(headers, layer)};
    for (size_t i = 0; layer.empty() && i < layers.size(); ++i) candidates.push_back(look_for(headers, layers[i]));
    // The compositor's result looks like a view layer, but never has the passes.
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
        return std::pair(candidate.missing.size(), candidate.layer == "Composite");
    });
    const Candidate& best = candidates[0];
    if (!best.missing.empty()) {
        fail("it lacks the channel{} {}{}", best.missing.size() > 1 ? "s" : "", fmt::join(best.missing, ", "),
             best.layer.empty() ? "" : "; render with Cycles, the Z and Vector passes, and no motion blur");
    }
    if (!best.layer.empty() && candidates.size() > 1 && candidates[1].missing.empty())
        fail("the view layers {} and {} both have the passes; name one with --layer", best.layer, candidates[1].layer);
    return best.layout;
}

Frame read_frame(const FrameFile& file) {
    std::map<int, std::pair<std::vector<int>, std::vector<int>>> by_part;  // the passes, and their channels
    for (int pass = 0; pass < pass_count; ++pass) {
        if (const auto& place = file.layout.places[pass]) {
            by_part[place->part].first.push_back(pass);
            by_part[place->part].second.push_back(place->channel);
        }
    }
    Frame frame;
    frame.jitter = file.jitter;
    for (const auto& entry : by_part) {
        const std::vector<int>& passes = entry.second.first;
        const Image image =
            about(file.path.string(), [&] { return read_passes(file.path, entry.first, entry.second.second); });
        if (frame.color.empty()) {
            frame.color.resize(image.width, image.height);
            frame.geometry.resize(image.width, image.height);
            std::ranges::fill(frame.color.cells, Light(0, 0, 0, 1));
            std::ranges::fill(frame.geometry.cells, Geometry{Point::Zero(), 0, 0});
        }
        if (image.width != frame.color.width || image.height != frame.color.height)
            fail("{}: the file has changed", file.path.string());
        for_each_cell(frame.color, [&](int x, int y) {
            const float* value = reinterpret_cast<const float*>(image.row(y)) + x * passes.size();
            Geometry& geometry = frame.geometry(x, y);
            for (const int pass : passes) {
                if (pass <= alpha) frame.color(x, y)[pass] = *value;
                if (pass == motion_x) geometry.motion.x() = *value;
                if (pass == motion_y) geometry.motion.y() = file.layout.motion_up ? -*value : *value;
                if (pass == distance) geometry.depth = *value;
                if (pass == reactive) geometry.reactive = *value;
                ++value;
            }
        });
    }
    return frame;
}

void write_frame(const Frame& frame, const Path& path, Existing existing) {
    PassHeader header;
    for (const Pass pass : {red, green, blue, motion_x, motion_y, distance})
        header.channels.emplace_back(own_names[pass]);
    header.jitter = {frame.jitter.x(), frame.jitter.y()};
    Image image(Layout{frame.color.width, frame.color.height, 6, Depth::f32});
    for_each_cell(frame.color, [&](int x, int y) {
        const Light& light = frame.color(x, y);
        const Geometry& geometry = frame.geometry(x, y);
        std::ranges::copy(
            std::array{light[0], light[1], light[2], geometry.motion.x(), geometry.motion.y(), geometry.depth},
            reinterpret_cast<float*>(image.row(y)) + 6 * x);
    });
    about(path.string(), [&] {
        NewFile file(path, existing);
        write_passes(image, header, file);
        file.commit();
    });
}

}  // namespace texup::temporal
