#pragma once

#include "io/output.hpp"

namespace texup {

// A document of the colours that the indices name. Fails if one lies outside the palette.
Document indexed_document(Palette palette, bool has_alpha, const ReadOptions& options);

// The part's texels, as one channel of indices if the output keeps a palette.
RowSource stored_rows(const Output& output, size_t part = 0);

}  // namespace texup
