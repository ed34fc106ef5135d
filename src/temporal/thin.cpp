#include "temporal/thin.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {
namespace {

// Halton's sequence misses a wire of half a pixel in at most three frames running.
constexpr int piece_life = 3;

bool is_behind(float depth, float front) { return depth > front + 0.05F * std::abs(front); }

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
            seen[y].push_back({point(x, y) - frame.jitter, own.motion - before->motion, own.motion, own.depth, 0});
            break;
        }
    });

    std::erase_if(pieces_, [&](Piece& piece) {
        const Spot guess(piece.at - piece.motion + frame.jitter + 0.5F);
        piece.motion = geometry.clamped(guess.x, guess.y).motion + piece.slip;
        piece.at -= piece.motion;
        if (++piece.age > piece_life || !is_inside(piece.at + frame.jitter, geometry.width, geometry.height))
            return true;
        const Spot spot(piece.at + frame.jitter);
        for (int i = 0; i < 4; ++i) {
            if (!is_behind(geometry.clamped(spot.x + i % 2, spot.y + i / 2).depth, piece.depth)) return true;
        }
        return false;
    });
    for (const Piece& piece : pieces_) {
        const Spot spot(piece.at + frame.jitter + 0.5F);
        Geometry& sample = geometry.clamped(spot.x, spot.y);
        if (piece.depth < sample.depth) sample = {piece.motion, piece.depth, sample.reactive};
    }
    for (const std::vector<Piece>& row : seen) pieces_.insert(pieces_.end(), row.begin(), row.end());
}

}  // namespace texup::temporal
