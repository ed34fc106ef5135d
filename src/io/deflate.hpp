#pragma once

#include "base/file.hpp"

namespace texup {

// `part` is raw blocks that end on a byte boundary, so that another part or the `last` may follow. `zlib` is a whole
// stream with its header and checksum.
enum class Deflate { part, last, zlib };

// By ISA-L, which is ten times as fast as zlib. For up to 1 GB.
Bytes deflated(ByteView data, Deflate form);

// The same, with a Huffman code for the bytes and no search for repeats. A photograph's residuals have none that pay.
Bytes huffman_coded(ByteView data, bool is_last);

}  // namespace texup
