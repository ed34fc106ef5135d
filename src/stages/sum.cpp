#include "stages/stages.hpp"

namespace texup {

// Each weight gives or takes in proportion to how far it is above its least, so an absent layer stays absent.
Stage keep_sum(ConstantSum sum, std::vector<Range> ranges) {
    return {.after = [sum, all = std::move(ranges)](const Tile& source, Tile& result) {
        Planes own;
        for (int c = 0; c < sum.channels; ++c) own.push_back(repeated(source.planes[c], source, result));
        for (size_t i = 0; i < own[0].size(); ++i) {
            float wanted = sum.total, made = 0;
            for (int c = 0; c < sum.channels; ++c) {
                wanted -= all[c].low;
                made += result.planes[c][i] - all[c].low;
            }
            for (int c = 0; c < sum.channels; ++c) {
                float& weight = result.planes[c][i];
                weight = made > 0 ? all[c].low + (weight - all[c].low) * wanted / made : own[c][i];
            }
        }
    }};
}

}  // namespace texup
