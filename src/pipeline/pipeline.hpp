#pragma once

#include "image/rows.hpp"
#include "pipeline/resize.hpp"

namespace texup {

// Gives any rectangle of one cell of a source, past the cell's border too.
using Reader = std::function<Planes(Rect cell, Rect rect)>;

// Runs a resize over a source in tiles. Threads may share one.
class Pipeline {
public:
    // `layout` is the result's. If that is several times the resize's, it is a grid of cells, each made alone.
    Pipeline(Reader read, Resize resize, const Layout& layout);

    const Layout& layout() const { return layout_; }

    // Any part of the result, unrounded.
    Planes tile(Rect wanted) const;

    // Holds a copy of this.
    RowSource rows() const;

private:
    Planes in_cell(int column, int row, Rect wanted) const;

    Reader read_;
    Resize resize_;
    Layout layout_;
};

}  // namespace texup
