#include "temporal/cut.hpp"

namespace texup::temporal {
namespace {

// Noise and aliasing mostly average out over a block. Each tile of blocks has one vote.
constexpr int block_side = 4, tile_blocks = 4;

struct Vote {
    float error = 0, contrast = 0;
};

Light tone_of_block(const Grid<Light>& grid, int left, int top) {
    Light sum = Light::Zero();
    for (int i = 0; i < block_side * block_side; ++i) sum += grid.clamped(left + i % block_side, top + i / block_side);
    return (sum.abs() / (block_side * block_side)).min(2).sqrt();
}

Vote vote_of(const Grid<Light>& samples, const Grid<Light>& predicted, int left, int top) {
    constexpr int count = tile_blocks * tile_blocks;
    Eigen::Array<float, 4, count> now, before;
    for (int i = 0; i < count; ++i) {
        const int x = left + i % tile_blocks * block_side, y = top + i / tile_blocks * block_side;
        now.col(i) = tone_of_block(samples, x, y);
        before.col(i) = tone_of_block(predicted, x, y);
    }
    const auto spread = [](const auto& tones) {
        const Light mean = tones.rowwise().mean();
        return (tones.colwise() - mean).abs().sum();
    };
    return {(now - before).abs().sum() / count, (spread(now) + spread(before)) / count};
}

}  // namespace

bool CutDetector::is_cut(const Grid<Light>& samples, const Grid<Light>& predicted) {
    constexpr int side = block_side * tile_blocks;
    Grid<Vote> votes(std::max(samples.width / side, 1), std::max(samples.height / side, 1));
    for_each_cell(votes, [&](int x, int y) { votes(x, y) = vote_of(samples, predicted, x * side, y * side); });
    int voters = 0, changed = 0;
    float error = 0;
    for (const Vote& vote : votes.cells) {
        error += vote.error;
        if (vote.error + vote.contrast < 0.01F) continue;  // flat in both
        ++voters;
        // Two unrelated pictures of one brightness differ by 0.7 of their contrasts' sum.
        changed += vote.error > 0.5F * vote.contrast;
    }
    const bool cut = 3 * changed > 2 * voters && error > 2 * usual_error_;
    // A second cut in a row may end a flash. A third would be noise.
    if (!cut || just_cut_) usual_error_ = error;
    just_cut_ = cut;
    return cut;
}

}  // namespace texup::temporal
