#include "onnx/onnx_enlarger.hpp"

#include "image/edge.hpp"

namespace texup {
namespace {

// One run of the model, along one axis, in texels of the picture.
struct Piece {
    int first, end;     // that it gives the result for
    int start, length;  // that it sees
};

// How one axis is cut into pieces that the model takes.
struct Cut {
    int least, most, multiple, reach;
    int alignment;  // of a piece's start, so that a model's own blocks and windows stay in one place
    bool goes_on;

    Cut(const OnnxModel::Traits& traits, int Size::*axis, bool continues)
        : least(traits.least.*axis),
          most(traits.most.*axis),
          multiple(is_fixed() ? 1 : traits.multiple),
          // The far end of the reach changes little, and where memory is short it would take most of the work.
          reach(std::min(traits.reach, is_fixed() ? most * 3 / 8 : most / 8)),
          alignment(is_fixed()                          ? (most >= 32 ? 4 : 1)
                    : multiple > 1 && multiple % 2 != 0 ? multiple
                                                        : std::max(multiple, 8)),
          goes_on(continues) {}

    bool is_fixed() const { return least == most; }
    int halo() const { return is_fixed() ? most : reach + alignment + multiple; }
    int room() const { return std::max(most - 2 * reach - alignment + 1, 1); }

    std::vector<Piece> pieces(int first, int end, int size) const {
        const int count = !goes_on && size <= most && end - first == size ? 1 : (end - first + room() - 1) / room();
        std::vector<Piece> all;
        for (int i = 0; i < count; ++i) {
            Piece piece{first + (end - first) * i / count, first + (end - first) * (i + 1) / count, 0, 0};
            piece.start = piece.first - reach - address(piece.first - reach, alignment, Edge::wrap);
            if (!goes_on) piece.start = std::max(std::min(piece.start, size - least), 0);
            const int seen = (goes_on ? piece.end + reach : std::min(piece.end + reach, size)) - piece.start;
            piece.length = std::clamp((seen + multiple - 1) / multiple * multiple, least, most);
            all.push_back(piece);
        }
        return all;
    }
};

// Any rectangle, given a plane that holds `held` and is mirrored past `known`.
Plane mirrored(const Plane& plane, Rect held, Rect known, Rect wanted) {
    Plane part(wanted.width, wanted.height);
    std::vector<int> columns(wanted.width);
    for (int x = 0; x < wanted.width; ++x)
        columns[x] = address(wanted.x + x - known.x, known.width, Edge::mirror) + known.x - held.x;
    for (int y = 0; y < wanted.height; ++y) {
        const float* row = plane.row(address(wanted.y + y - known.y, known.height, Edge::mirror) + known.y - held.y);
        std::ranges::transform(columns, part.row(y), [row](int x) { return row[x]; });
    }
    return part;
}

Planes in_pieces(const OnnxModel& model, const Cut& across, const Cut& down, const Tile& tile, Rect wanted) {
    const int scale = model.traits().scale;
    const Rect picture{across.goes_on ? tile.rect.x : 0, down.goes_on ? tile.rect.y : 0,
                       across.goes_on ? tile.rect.width : tile.whole.width,
                       down.goes_on ? tile.rect.height : tile.whole.height};
    const Rect known = overlap(tile.rect, picture), inside = overlap(wanted, picture), made = inside.scaled(scale);
    Planes result(tile.planes.size(), Plane(made.width, made.height));
    for (const Piece& row : down.pieces(inside.y, inside.y + inside.height, tile.whole.height)) {
        for (const Piece& column : across.pieces(inside.x, inside.x + inside.width, tile.whole.width)) {
            const Rect seen{column.start, row.start, column.length, row.length};
            const Rect kept =
                Rect{column.first, row.first, column.end - column.first, row.end - row.first}.scaled(scale);
            for (size_t first = 0; first < result.size(); first += model.traits().channels) {
                Planes planes;
                for (const Plane& plane : std::span(tile.planes).subspan(first, model.traits().channels))
                    planes.push_back(mirrored(plane, tile.rect, known, seen));
                for (size_t c = first; const Plane& plane : model.run(std::move(planes))) {
                    for (int y = kept.y; y < kept.y + kept.height; ++y) {
                        std::copy_n(plane.row(y - seen.y * scale) + kept.x - seen.x * scale, kept.width,
                                    &result[c].at(kept.x - made.x, y - made.y));
                    }
                    ++c;
                }
            }
        }
    }
    // Later stages look a little past the border.
    for (Plane& plane : result) {
        if (inside != wanted) plane = mirrored(plane, made, made, wanted.scaled(scale));
    }
    return result;
}

}  // namespace

Enlarger onnx_enlarger(const OnnxModel& model, bool goes_on_across, bool goes_on_down) {
    const OnnxModel::Traits& traits = model.traits();
    const Cut across(traits, &Size::width, goes_on_across), down(traits, &Size::height, goes_on_down);
    const int halo = std::max(across.halo(), down.halo());
    // As much as one run takes, in the steps that the pipeline cuts, less what the anchor asks for round it. Past 2048
    // texels of the result, the halo no longer counts.
    const auto tile_side = [&](const Cut& cut) {
        constexpr int step = 128, overlap = 26;
        return std::clamp((cut.room() - overlap) / step * step, step, std::max(2048 / traits.scale, step));
    };
    return {.scale = traits.scale,
            .halo = halo,
            .channels = traits.channels == 1 ? 0 : 3,
            .least_tile = {tile_side(across), tile_side(down)},
            .enlarge = [=, &model](const Tile& tile) {
                return in_pieces(model, across, down, tile, tile.rect.grown(-halo));
            }};
}

}  // namespace texup
