#include "stages/stages.hpp"

namespace texup {

Stage keep_ranges(std::vector<Range> ranges) {
    return {.after = [all = std::move(ranges)](const Tile&, Tile& result) {
        for (size_t c = 0; c < all.size(); ++c) {
            const Range range = all[c];
            for (float& value : result.planes[c].values()) value = range.clamp(value);
        }
    }};
}

}  // namespace texup
