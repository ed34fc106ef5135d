#include "network/wide.hpp"
#include "stages/stages.hpp"

namespace texup {

Stage keep_ranges(std::vector<Range> ranges) {
    return {.after = [all = std::move(ranges)](const Tile&, Tile& result) {
        for (size_t c = 0; c < all.size(); ++c) {
            const Range range = all[c];
            with_wide_code([range, values = result.planes[c].values()] {
                for (const Range own = range; float& value : values) value = own.clamp(value);
            });
        }
    }};
}

}  // namespace texup
