#include "image/plane.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace texup {

Rect hull(Rect a, Rect b) {
    const int x = std::min(a.x, b.x), y = std::min(a.y, b.y);
    return {x, y, std::max(a.x + a.width, b.x + b.width) - x, std::max(a.y + a.height, b.y + b.height) - y};
}

Rect overlap(Rect a, Rect b) {
    const int x = std::max(a.x, b.x), y = std::max(a.y, b.y);
    return {x, y, std::min(a.x + a.width, b.x + b.width) - x, std::min(a.y + a.height, b.y + b.height) - y};
}

std::vector<Rect> tiles_of(Rect area, Size most) {
    std::vector<Rect> tiles;
    for (int y = 0; y < area.height; y += most.height) {
        for (int x = 0; x < area.width; x += most.width)
            tiles.push_back(overlap(area, {area.x + x, area.y + y, most.width, most.height}));
    }
    return tiles;
}

Plane transposed(const Plane& plane) {
    using Block = Eigen::Map<Eigen::Matrix4f, 0, Eigen::OuterStride<>>;
    using ConstBlock = Eigen::Map<const Eigen::Matrix4f, 0, Eigen::OuterStride<>>;
    const int width = plane.width(), height = plane.height();
    Plane result(height, width, Plane::Unset{});
    for (int y = 0; y + 4 <= height; y += 4) {
        for (int x = 0; x + 4 <= width; x += 4) {
            Eigen::Matrix4f block = ConstBlock(plane.row(y) + x, Eigen::OuterStride<>(width));
            block.transposeInPlace();
            Block(result.row(x) + y, Eigen::OuterStride<>(height)) = block;
        }
    }
    for (int y = 0; y < height; ++y) {
        for (int x = y < height / 4 * 4 ? width / 4 * 4 : 0; x < width; ++x) result.at(y, x) = plane.at(x, y);
    }
    return result;
}

Plane cropped(const Plane& plane, Rect rect) {
    Plane result(rect.width, rect.height, Plane::Unset{});
    for (int y = 0; y < rect.height; ++y) std::copy_n(plane.row(rect.y + y) + rect.x, rect.width, result.row(y));
    return result;
}

Planes cropped(const Planes& planes, Rect rect) {
    Planes result;
    for (const Plane& plane : planes) result.push_back(cropped(plane, rect));
    return result;
}

Plane trimmed(const Plane& plane, int margin) {
    return cropped(plane, Rect{0, 0, plane.width(), plane.height()}.grown(-margin));
}

Planes trimmed(Planes planes, int margin) {
    if (margin == 0) return planes;
    for (Plane& plane : planes) plane = trimmed(plane, margin);
    return planes;
}

}  // namespace texup
