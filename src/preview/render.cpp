#include "preview/render.hpp"

#include "base/parallel.hpp"
#include "image/srgb.hpp"
#include "preview/stage.hpp"

namespace texup {

Image render(const Material& material, const View& view) {
    const stage::Stage stage(material, view.span);
    const stage::Camera camera;
    const float step = 1 / static_cast<float>(view.side);
    const auto place = [step](int pixel) { return (static_cast<float>(pixel) + 0.5F) * step; };
    Image picture(Layout{view.side, view.side, 3});
    const std::vector<Rect> tiles = tiles_of(picture.whole(), 64);
    parallel_for(static_cast<int>(tiles.size()), [&](int index) {
        const Rect& tile = tiles[index];
        Random random(1, index);
        Planes planes(3, Plane(tile.width, tile.height));
        for (int i = 0; i < tile.width * tile.height; ++i) {
            const stage::Ray ray = camera.ray(place(tile.x + i % tile.width), place(tile.y + i / tile.width));
            const stage::Light light = stage.shade(ray, stage.trace(ray), step, &random, view.bounce);
            for (int c = 0; c < 3; ++c) planes[c][i] = linear_to_srgb(light[c]);
        }
        store(planes, picture, tile.x, tile.y);
    });
    return picture;
}

}  // namespace texup
