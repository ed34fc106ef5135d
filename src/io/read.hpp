#pragma once

#include "io/codec.hpp"

namespace texup {

// The content decides the format, not the name. A failure gives the cause alone.
Document read_document(std::istream& stream, ReadOptions options);
Document read_document(const Path& path, ReadOptions options = {});

// The first part.
Image read_image(const Path& path);

// Applies the orientation to the pixels.
void turn_upright(Document& document);

}  // namespace texup
