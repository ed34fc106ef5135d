#pragma once

#include "image/rows.hpp"
#include "pipeline/resize.hpp"

namespace texup {

// Gives any rectangle of a source, past its border too.
using Reader = std::function<Planes(Rect)>;

// Runs a resize over a source in tiles. Threads may share one.
class Pipeline {
public:
    // `layout` is the result's.
    Pipeline(Reader read, Resize resize, const Layout& layout);

    const Layout& layout() const { return layout_; }

    // Any part of the result, unrounded.
    Planes tile(Rect wanted) const;

    // Holds a copy of this.
    RowSource rows() const;

private:
    Reader read_;
    Resize resize_;
    Layout layout_;
};

}  // namespace texup
