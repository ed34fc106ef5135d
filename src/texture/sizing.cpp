#include "texture/sizing.hpp"
#include <fmt/core.h>
#include <algorithm>
#include <cmath>

namespace texup {

Size Sizing::of(Size source) const {
    double factor = scale.value_or(size ? HUGE_VAL : usual);
    const bool exact = size && size->height > 0;
    if (size && !exact) factor = std::min(factor, 1.0 * size->width / std::max(source.width, source.height));
    const auto side = [&](int own, int most) {
        return std::max(own, static_cast<int>(std::lround(std::min<double>(own * factor, exact ? most : INT32_MAX))));
    };
    return {side(source.width, exact ? size->width : 0), side(source.height, exact ? size->height : 0)};
}

std::string Sizing::mark() const {
    std::string text = scale || !size ? fmt::format("_{}x", scale.value_or(usual)) : "";
    if (size)
        text += size->height > 0 ? fmt::format("_{}x{}", size->width, size->height) : fmt::format("_{}", size->width);
    return text;
}

}  // namespace texup
