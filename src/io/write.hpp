#pragma once

#include "io/codec.hpp"
#include "texture/sizing.hpp"

namespace texup {

// The layout in which to store each part that is kept. Fails if the enlarged file would not fit
// the format, or would lose something that the options do not name.
std::vector<Layout> target_layouts(const Document& source, Format format, Sizing sizing, const WriteOptions& options);

// Leaves out the channels that `target` lacks, and spreads grey over its colours.
RowSource with_channels_of(const Layout& target, RowSource source);

void write_document(const Output& output, Sink& sink);

// For pictures that texup draws itself. The extension picks the format.
void write_image(const Image& image, const Path& path, Existing existing);

// Fails for a name that gives no format which can be written.
Format writable_format(const Path& path);

}  // namespace texup
