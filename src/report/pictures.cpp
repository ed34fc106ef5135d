#include "report/pictures.hpp"

#include <png.h>

#include <numeric>

#include "base/error.hpp"
#include "image/srgb.hpp"
#include "io/read.hpp"

namespace texup {

Image heat_map(const Image& errors) {
    constexpr std::array<std::array<int, 3>, 5> stops{
        {{0, 0, 0}, {80, 20, 120}, {185, 55, 120}, {250, 135, 95}, {255, 255, 190}}};
    Image map(Layout{errors.width, errors.height, 3});
    for (size_t i = 0; i < map.bytes.size(); ++i) {
        const int stop = errors.bytes[i / 3] / 64, along = errors.bytes[i / 3] % 64;
        map.bytes[i] = (stops[stop][i % 3] * (64 - along) + stops[stop + 1][i % 3] * along) / 64;
    }
    return map;
}

bool holds_heat_map(const Path& path) try {
    Image levels(Layout{256, 1, 1});
    std::iota(levels.bytes.begin(), levels.bytes.end(), 0);
    const Image scale = heat_map(levels), image = converted(rgb_of(read_image(path)), Depth::u8);
    const auto color = [](const Image& of, size_t at) { return text_of({&of.bytes[at], 3}); };
    std::set<std::string_view> colors;
    for (size_t at = 0; at < scale.bytes.size(); at += 3) colors.insert(color(scale, at));
    for (size_t at = 0; at < image.bytes.size(); at += 3) {
        if (!colors.contains(color(image, at))) return false;
    }
    return true;
} catch (const Error&) {
    return false;
}

int crop_side(size_t pictures) {
    constexpr double budget = 60e6, bytes_per_texel = 2.5;  // as PNG, in base64
    return std::clamp(static_cast<int>(std::sqrt(budget / bytes_per_texel / static_cast<double>(pictures))), 48, 1024);
}

Rect worst_crop(const Image& errors, int side) {
    Rect worst;
    int64_t most = -1;
    for (const Rect& tile : tiles_of(errors.whole(), side)) {
        const int width = std::min(side, errors.width), height = std::min(side, errors.height);
        const Rect crop{std::min(tile.x, errors.width - width), std::min(tile.y, errors.height - height), width,
                        height};
        int64_t sum = 0;
        for (const uint8_t error : cropped(errors, crop).bytes) sum += error;
        if (sum > most) std::tie(worst, most) = std::pair(crop, sum);
    }
    return worst;
}

Bytes crop_as_png(const Image& image, Rect crop) {
    Planes planes = load(image, crop);
    planes.resize(image.colors + image.has_alpha);
    for (int c = 0; c < image.colors; ++c) {
        for (size_t i = 0; i < planes[c].size(); ++i) {
            if (image.premultiplied) planes[c][i] /= std::max(planes[image.alpha()][i], 1e-6F);
            if (is_float(image.depth)) planes[c][i] = linear_to_srgb(planes[c][i]);
        }
    }
    Image shown(Layout{crop.width, crop.height, static_cast<int>(planes.size())});
    store(planes, shown, 0, 0);
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = crop.width;
    png.height = crop.height;
    png.format = (image.colors == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY) | (image.has_alpha ? PNG_FORMAT_FLAG_ALPHA : 0);
    png_alloc_size_t size = 2 * shown.bytes.size() + 4096;
    Bytes bytes(size);
    if (!png_image_write_to_memory(&png, bytes.data(), &size, 0, shown.row(0), 0, nullptr))
        fail("cannot encode a picture: {}", png.message);
    return {bytes.data(), bytes.data() + size};
}

}  // namespace texup
