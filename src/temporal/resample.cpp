#include "temporal/resample.hpp"

#include <numeric>

#include "image/filter.hpp"

namespace texup::temporal {

const std::array<LanczosTaps, lanczos_phases + 1> lanczos_table = []() noexcept {
    std::array<LanczosTaps, lanczos_phases + 1> table{};
    for (int phase = 0; phase <= lanczos_phases; ++phase) {
        LanczosTaps& taps = table[phase];
        for (int i = 0; i < 6; ++i)
            taps[i] = static_cast<float>(response(Filter::lanczos, i - 2 - 1.0 * phase / lanczos_phases));
        const float sum = std::accumulate(taps.begin(), taps.end(), 0.0F);
        for (float& tap : taps) tap /= sum;
    }
    return table;
}();

}  // namespace texup::temporal
