#include "network/wide.hpp"
#include "stages/stages.hpp"

namespace texup {

Stage keep_ranges(std::vector<Range> ranges) {
    return {.after = [all = std::move(ranges)](const Tile&, Tile& result) {
        with_wide_code([&] {
            for (size_t c = 0; const Range range : all) {
                for (float& value : result.planes[c].values()) value = range.clamp(value);
                ++c;
            }
        });
    }};
}

}  // namespace texup
