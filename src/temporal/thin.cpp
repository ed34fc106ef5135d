#include "temporal/thin.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {
namespace {

// Halton's sequence misses a wire of half a pixel in at most three frames running if it stands still, and for far
// longer if it moves in step with the jitter.
constexpr int piece_life = 12;

// In input pixels. A wire looks too strong in the frame that hits it, and that must not build up.
constexpr float widest = 0.4F;

bool is_behind(float depth, float front) { return depth > front + 0.05F * std::abs(front); }

// The corner of a solid thing is one sample wide too, but 2×2 samples of it lie right beside that.
bool is_corner(const Grid<Geometry>& geometry, int x, int y, int across) {
    const auto is_solid = [&](int side, int along) {
        const Geometry& cell =
            across == 0 ? geometry.clamped(x + side, y + along) : geometry.clamped(x + along, y + side);
        return !is_behind(cell.depth, geometry(x, y).depth);
    };
    for (const int way : {-1, 1}) {
        for (const int side : {-1, 1}) {
            if (is_solid(0, way) && is_solid(side, way) && is_solid(0, 2 * way) && is_solid(side, 2 * way)) return true;
        }
    }
    return false;
}

}  // namespace

void ThinObjects::restore(Frame& frame) {
    Grid<Geometry>& geometry = frame.geometry;
    std::vector<std::vector<Piece>> seen(geometry.height);
    for_each_cell(geometry, [&](int x, int y) {
        const Geometry& own = geometry(x, y);
        const auto [left, right] = neighbours(x, geometry.width);
        const auto [above, below] = neighbours(y, geometry.height);
        for (const auto& [before, after] :
             {std::pair{&geometry(left, y), &geometry(right, y)}, {&geometry(x, above), &geometry(x, below)}}) {
            if (!is_behind(before->depth, own.depth) || !is_behind(after->depth, own.depth)) continue;
            const int across = before != &geometry(left, y);
            if (is_corner(geometry, x, y, across)) continue;
            const auto color = [&](const Geometry* cell) { return frame.color.cells[cell - geometry.cells.data()]; };
            seen[y].push_back({point(x, y) - frame.jitter, own.motion - before->motion, own.motion, own.depth, 0,
                               across, color(&own) - (color(before) + color(after)) / 2});
            break;
        }
    });

    std::erase_if(pieces_, [&](Piece& piece) {
        const Spot guess(piece.at - piece.motion + frame.jitter + 0.5F);
        piece.motion = geometry.clamped(guess.x, guess.y).motion + piece.slip;
        piece.at -= piece.motion;
        if (++piece.age > piece_life || !is_inside(piece.at + frame.jitter, geometry.width, geometry.height))
            return true;
        // It is seen again, or hidden, if one of the two samples beside it is not behind it.
        const int right = piece.across == 0, down = 1 - right;
        const Spot spot(piece.at + frame.jitter + 0.5F * point(down, right));
        return !is_behind(geometry.clamped(spot.x, spot.y).depth, piece.depth) ||
               !is_behind(geometry.clamped(spot.x + right, spot.y + down).depth, piece.depth);
    });
    for (const Piece& piece : pieces_) {
        const Spot spot(piece.at + frame.jitter + 0.5F);
        Geometry& sample = geometry.clamped(spot.x, spot.y);
        if (piece.depth < sample.depth) sample = {piece.motion, piece.depth, sample.reactive};
    }
    for (const std::vector<Piece>& row : seen) pieces_.insert(pieces_.end(), row.begin(), row.end());
}

void ThinObjects::redraw(const Frame& frame, Grid<Light>& picture) {
    const Point zoom = point(picture.width, picture.height) / point(frame.color.width, frame.color.height);
    for (Piece& piece : pieces_) {
        const Spot spot((piece.at + 0.5F) * zoom - 0.5F);
        const float size = piece.contrast.square().sum(), share = piece.across == 0 ? spot.right : spot.down;
        const auto at = [&](int across, int along) -> Light& {
            return piece.across == 0 ? picture.clamped(spot.x + across, spot.y + along)
                                     : picture.clamped(spot.x + along, spot.y + across);
        };
        const auto strength = [&](int along) {
            const Light sum =
                at(-1, along) + at(0, along) + at(1, along) + at(2, along) - 2 * (at(-2, along) + at(3, along));
            return (sum * piece.contrast).sum() / size;
        };
        if (size < 1e-6F) continue;
        if (piece.age == 0) piece.strength = std::min((strength(0) + strength(1)) / 2, widest * zoom[piece.across]);
        for (int along = -1; along < 3 && piece.age > 0 && piece.motion.abs().sum() > 0.005F; ++along) {
            const float lost = std::clamp(piece.strength - strength(along), 0.0F, std::max(piece.strength, 0.0F));
            for (int side = 0; side < 2; ++side) {
                Light& light = at(side, along);
                light = (light + lost * (side == 0 ? 1 - share : share) * piece.contrast).max(light.min(0));
            }
        }
    }
}

}  // namespace texup::temporal
