#pragma once

#include <any>
#include <optional>

#include "base/file.hpp"
#include "image/image.hpp"

// A renderer's EXR files, by their channels' names. A failure gives the cause alone.
namespace texup {

struct PassHeader {
    int width = 0, height = 0;
    int left = 0, top = 0;  // of the data window
    std::vector<std::string> channels;
    std::vector<Depth> depths;
    std::optional<std::vector<float>> jitter;  // empty if the attribute holds no floats
    std::any native;                           // the rest, to hand on to an output
};

// One for each part. No pixels are read.
std::vector<PassHeader> read_pass_headers(const Path& path);

// Floats, in the order of `channels`.
Image read_passes(const Path& path, int part, std::span<const int> channels);

// `header` gives the channels' names and the jitter, and may hold a source's other attributes. Its windows are scaled
// to the image.
void write_passes(const Image& image, const PassHeader& header, Sink& file);

}  // namespace texup
