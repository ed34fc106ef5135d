#include "preview/preview.hpp"

#include <stb/stb_easy_font.h>

#include <chrono>

#include "base/names.hpp"
#include "image/resample.hpp"
#include "metrics/flip.hpp"
#include "preview/render.hpp"

namespace texup {
namespace {

constexpr int label_height = 30, gap = 4, panels_across = 4;

Panel panel_of(const std::string& name, const Material& material, const View& view) {
    const auto start = std::chrono::steady_clock::now();
    Image picture = render(material, view);
    return {name,
            std::move(picture),
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
            material.bytes(),
            {}};
}

// In white, cut off at the edge of `area`.
void draw_text(std::string text, Rect area, Image& image) {
    struct Corner {
        float x, y, z;
        uint32_t color;
    };
    std::vector<std::array<Corner, 4>> boxes(16 * text.size());
    boxes.resize(stb_easy_font_print(3, 3, text.data(), nullptr, boxes.data(),
                                     static_cast<int>(boxes.size() * sizeof(boxes[0]))));
    const int size = 2 * (stb_easy_font_width(text.data()) + 3) <= area.width ? 2 : 1;
    for (const auto& box : boxes) {
        const int left = size * static_cast<int>(box[0].x),
                  right = std::min(size * static_cast<int>(box[2].x), area.width);
        for (int y = size * static_cast<int>(box[0].y); y < size * static_cast<int>(box[2].y) && left < right; ++y) {
            std::fill_n(image.row(area.y + y) + 3 * (area.x + left), 3 * (right - left), 255);
        }
    }
}

}  // namespace

std::vector<Panel> preview(MaterialMaps maps, const PreviewRequest& request) {
    const std::array all{&maps.diffuse, &maps.normal, &maps.surface};
    const int enlarged_side = maps.longest_side() * (request.evaluate ? 1 : 2);
    for (const std::optional<Map>* map : all) {
        if (!*map) continue;
        const Image& image = (*map)->image;
        if (request.evaluate && std::min(image.width, image.height) < 2)
            fail("{}: too small to halve", (*map)->path.string());
    }
    View view{request.side, static_cast<float>(request.side) / request.zoom / static_cast<float>(enlarged_side)};
    std::vector<Panel> panels;
    Options options;
    if (request.evaluate) {
        options.scale = 1;
        panels.push_back(panel_of("original", Material(maps, options), view));
        options.scale = 2;
        for (std::optional<Map>* map : all) {
            if (!*map) continue;
            Image& image = (*map)->image;
            const Size half{image.width / 2, image.height / 2};
            image = reduced(cropped(image, {0, 0, 2 * half.width, 2 * half.height}), Filter::nearest, half);
        }
    }
    for (const Filter filter : {Filter::nearest, Filter::bilinear, Filter::bicubic, Filter::lanczos}) {
        options.filter = filter;
        panels.push_back(panel_of(name_of(filter), Material(maps, options), view));
    }
    options.filter.reset();
    if (request.model.empty()) {
        options.model = "faithful";
        panels.push_back(panel_of(options.model, Material(maps, options), view));
    }
    options.model = request.model;
    panels.push_back(panel_of("neural", Material(maps, options), view));
    if (!request.evaluate) return panels;
    view.bounce = Detail::enlarged;
    panels.push_back(panel_of("neural, bounce too", Material(maps, options), view));
    for (Panel& panel : panels) panel.flip = flip(pair_of(panels[0].picture, panel.picture), false);
    return panels;
}

Image contact_sheet(const std::vector<Panel>& panels) {
    const int side = panels[0].picture.width, count = static_cast<int>(panels.size());
    const int rows = (count + panels_across - 1) / panels_across, columns = (count + rows - 1) / rows;
    Image sheet(Layout{columns * (side + gap) - gap, rows * (side + label_height), 3});
    for (int i = 0; i < count; ++i) {
        const Panel& panel = panels[i];
        const int x = i % columns * (side + gap), y = i / columns * (side + label_height);
        store(load(panel.picture, panel.picture.whole()), sheet, x, y);
        draw_text(panel.name + (panel.flip ? fmt::format("  FLIP {:.4f}", *panel.flip) : ""),
                  {x, y + side, side, label_height}, sheet);
    }
    return sheet;
}

}  // namespace texup
