#pragma once

#include "image/rows.hpp"
#include "texture/treatment.hpp"

namespace texup {

// Computes any part of an enlarged texture. A texel does not depend on the rectangle that it is asked in, and threads
// may share one Upscaler.
class Upscaler {
public:
    // `source` must outlive it. The result has the source's channels, with the depth and the premultiplication of
    // `target`. `border` texels on each side of the source are context alone, and are not part of the result.
    Upscaler(const Image& source, Treatment treatment, const Layout& target, int border = 0);
    Upscaler(const Image& source, Treatment treatment) : Upscaler(source, std::move(treatment), source) {}

    const Layout& layout() const { return layout_; }
    const Treatment& treatment() const { return treatment_; }

    // The texels that replace `rect` of the source, unrounded.
    Planes tile(Rect rect) const;

    // Holds a copy of this Upscaler.
    RowSource rows() const;

private:
    Planes prepared(Rect rect) const;
    Planes doubled(const Planes& planes, bool again) const;
    Planes enlarged(Rect rect) const;
    void repair(Rect rect, Planes& planes) const;
    bool has_coverage() const { return source_.has_alpha && treatment_.alpha == AlphaUse::coverage; }

    const Image& source_;
    Treatment treatment_;
    Layout layout_;
    int border_;
};

}  // namespace texup
