#pragma once

#include "io/document.hpp"

// The parts of PSD and Radiance files that OpenImageIO passes over.
namespace texup {

// Fails for a PSD whose flattened picture is missing, or in a mode that cannot be read.
void check_psd(ByteView file);

// Only the flattened picture is read, and OpenImageIO fails on zipped layers. Empty if the file has no layers.
Bytes without_layers(ByteView file);

// Gives a PSD's picture its first saved channel as alpha, if it has no transparency, and says what is left out.
void add_saved_channel(ByteView file, Document& document);

// What the header of a Radiance file says.
struct RadianceHeader {
    std::array<float, 3> gains{1, 1, 1};  // that its values have been multiplied by
    std::string kept;                     // lines that stay true of an enlargement

    explicit RadianceHeader(ByteView file);
};

// Radiance's first run-length code, which OpenImageIO lacks: a texel (1, 1, 1, n) repeats the one before it. Empty for
// a file that does not use it.
Bytes without_old_runs(ByteView file);

}  // namespace texup
