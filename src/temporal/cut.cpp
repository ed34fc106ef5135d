#include "temporal/cut.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {
namespace {

// Noise and aliasing mostly average out over a block. Each tile of blocks has one vote.
constexpr int block_side = 4, tile_blocks = 4;

struct Vote {
    float error = 0, contrast = 0;
};

// The darkest, brightest and mean tone of each block.
struct Tile {
    using Tones = Eigen::Array<float, 4, tile_blocks * tile_blocks>;
    Tones low, high, mean;

    void set(int block, const Grid<Light>& grid, int left, int top) {
        Bounds bounds{grid.clamped(left, top), grid.clamped(left, top)};
        Light sum = Light::Zero();
        for (int i = 0; i < block_side * block_side; ++i) {
            const Light& light = grid.clamped(left + i % block_side, top + i / block_side);
            bounds.include({light, light});
            sum += light;
        }
        const auto tone = [](const Light& light) -> Light { return light.abs().min(2).sqrt(); };
        low.col(block) = tone(bounds.low);
        high.col(block) = tone(bounds.high);
        mean.col(block) = tone(sum / (block_side * block_side));
    }
};

Vote vote_between(const Tile::Tones& now, const Tile::Tones& before) {
    const auto spread = [](const Tile::Tones& tones) {
        const Light mean = tones.rowwise().mean();
        return (tones.colwise() - mean).abs().mean();
    };
    return {(now - before).abs().mean(), spread(now) + spread(before)};
}

// The wires of a fence come and go all at once, but leave either the darkest or the brightest samples alone.
Vote vote_of(const Frame& frame, const Grid<Light>& predicted, const Grid<Light>& earlier, int left, int top) {
    Tile now, history, last;
    for (int i = 0; i < tile_blocks * tile_blocks; ++i) {
        const int x = left + i % tile_blocks * block_side, y = top + i / tile_blocks * block_side;
        const Spot moved(frame.geometry.clamped(x + 2, y + 2).motion + 0.5F);
        now.set(i, frame.color, x, y);
        history.set(i, predicted, x, y);
        last.set(i, earlier, x + moved.x, y + moved.y);
    }
    return std::min(
        {vote_between(now.mean, history.mean), vote_between(now.low, last.low), vote_between(now.high, last.high)},
        [](const Vote& a, const Vote& b) { return a.error < b.error; });
}

}  // namespace

bool CutDetector::is_cut(const Frame& frame, const Grid<Light>& predicted, const Grid<Light>& earlier) {
    constexpr int side = block_side * tile_blocks;
    Grid<Vote> votes(std::max(predicted.width / side, 1), std::max(predicted.height / side, 1));
    for_each_cell(votes, [&](int x, int y) { votes(x, y) = vote_of(frame, predicted, earlier, x * side, y * side); });
    int voters = 0, changed = 0;
    float error = 0;
    for (const Vote& vote : votes.cells) {
        error += vote.error;
        if (vote.error + vote.contrast < 0.003F) continue;  // flat in both
        ++voters;
        // Two unrelated pictures of one brightness differ by 0.7 of their contrasts' sum.
        changed += vote.error > 0.5F * vote.contrast;
    }
    const bool cut = 3 * changed > 2 * voters && error > 2 * usual_error_;
    // A second cut in a row may end a flash. A third would be noise.
    if (!cut || just_cut_) usual_error_ = std::max(error, 0.9F * usual_error_);
    just_cut_ = cut;
    return cut;
}

}  // namespace texup::temporal
