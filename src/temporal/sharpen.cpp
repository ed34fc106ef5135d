#include "temporal/sharpen.hpp"

namespace texup::temporal {

Grid<Light> sharpened(const Grid<Light>& picture, float amount) {
    Grid<Light> result(picture.width, picture.height);
    for_each_cell(picture, [&](int x, int y) {
        const Light& own = picture(x, y);
        Bounds bounds{own, own};
        Light difference = Light::Zero();
        around(picture, x, y, [&](const Light& light) {
            bounds.include({light, light});
            difference += own - light;
        });
        result(x, y) = bounds.clamp(own + amount / 8 * difference);
    });
    return result;
}

}  // namespace texup::temporal
