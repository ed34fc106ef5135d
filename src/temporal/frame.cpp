#include "temporal/frame.hpp"

#include "image/srgb.hpp"

namespace texup::temporal {
namespace {

float radical_inverse(int64_t index, int base) {
    double value = 0;
    for (double unit = 1.0 / base; index > 0; index /= base, unit /= base)
        value += unit * static_cast<double>(index % base);
    return static_cast<float>(value);
}

}  // namespace

Point halton_jitter(int64_t frame, double scale) {
    const auto phases = static_cast<int64_t>(8 * scale * scale);
    const int64_t index = (frame % phases + phases) % phases + 1;
    return {radical_inverse(index, 2) - 0.5F, radical_inverse(index, 3) - 0.5F};
}

int enlarged(int side, double scale) { return static_cast<int>(std::lround(side * scale)); }

Grid<Light> light_of(const Image& image) {
    Grid<Light> light(image.width, image.height);
    parallel_for(image.height, [&](int y) {
        const Planes row = load(image, {0, y, image.width, 1});
        for (int x = 0; x < image.width; ++x)
            light(x, y) = {row[0][x], row[1][x], row[2][x], image.has_alpha ? row[3][x] : 1};
    });
    return light;
}

Image image_of(const Grid<Light>& light, bool alpha, Depth depth) {
    const bool linear = is_float(depth);
    Image image(Layout{light.width, light.height, 3 + alpha, depth, 3, alpha, alpha && linear});
    parallel_for(image.height, [&](int y) {
        Planes row(image.channels, Plane(image.width, 1));
        for (int x = 0; x < image.width; ++x) {
            const Light& pixel = light(x, y);
            const float cover = pixel[3] > 1e-6F ? pixel[3] : 1;
            for (int c = 0; c < image.channels; ++c)
                row[c][x] = linear || c == 3 ? pixel[c] : linear_to_srgb(pixel[c] / cover);
        }
        store(row, image, 0, y);
    });
    return image;
}

}  // namespace texup::temporal
