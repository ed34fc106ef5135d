#include "temporal/cut.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {
namespace {

// Noise and aliasing mostly average out over a block. Each tile of blocks has one vote.
constexpr int block_side = 4, tile_blocks = 4;

struct Vote {
    float error = 0, contrast = 0;
};

Light middle(const std::array<Light, block_side>& four) {
    return (four[0].min(four[1]).max(four[2].min(four[3])) + four[0].max(four[1]).min(four[2].max(four[3]))) / 2;
}

// By medians, because the wires of a fence come and go all at once.
template <class Source>
Light tone_of_block(int left, int top, Source source) {
    std::array<Light, block_side> rows, row;
    for (int y = 0; y < block_side; ++y) {
        for (int x = 0; x < block_side; ++x) row[x] = source(left + x, top + y);
        rows[y] = middle(row);
    }
    return middle(rows).abs().min(2).sqrt();
}

using Tones = Eigen::Array<float, 4, tile_blocks * tile_blocks>;

Vote vote_between(const Tones& now, const Tones& before) {
    const auto spread = [](const Tones& tones) {
        const Light mean = tones.rowwise().mean();
        return (tones.colwise() - mean).abs().mean();
    };
    return {(now - before).abs().mean(), spread(now) + spread(before)};
}

Vote vote_of(const Frame& frame, const Grid<Light>& predicted, const Grid<Light>& earlier, int left, int top) {
    Tones now, history, last;
    for (int i = 0; i < now.cols(); ++i) {
        const int x = left + i % tile_blocks * block_side, y = top + i / tile_blocks * block_side;
        const Spot moved(frame.geometry.clamped(x + 2, y + 2).motion + 0.5F);
        now.col(i) = tone_of_block(x, y, [&](int u, int v) { return frame.color.clamped(u, v); });
        history.col(i) = tone_of_block(x, y, [&](int u, int v) { return predicted.clamped(u, v); });
        last.col(i) = tone_of_block(x + moved.x, y + moved.y, [&](int u, int v) { return earlier.clamped(u, v); });
    }
    const Vote first = vote_between(now, history), second = vote_between(now, last);
    return first.error < second.error ? first : second;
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
