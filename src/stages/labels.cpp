#include "stages/stages.hpp"

namespace texup {

Stage repeat_labels(const std::vector<int>& channels) {
    // Their values may be no numbers at all, and must not reach the other stages.
    const auto clear = [channels](Tile& source) {
        for (const int c : channels) std::ranges::fill(source.planes[c].values(), 0.0F);
    };
    return {.before = clear, .after = [labels = channels](const Tile& source, Tile& result) {
                for (const int c : labels) result.planes[c] = repeated(source.planes[c], source, result);
            }};
}

}  // namespace texup
