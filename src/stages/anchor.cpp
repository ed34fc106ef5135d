#include "stages/stages.hpp"

namespace texup {

void keep_means(const Plane& source, Plane& result) {
    const int scale = result.width() / (source.width() - 2);
    for (int y = 0; y < result.height() / scale; ++y) {
        for (int x = 0; x < result.width() / scale; ++x) {
            const auto for_block = [&](auto visit) {
                for (int v = 0; v < scale; ++v) std::for_each_n(&result.at(x * scale, y * scale + v), scale, visit);
            };
            const double wanted = source.at(x + 1, y + 1);
            Range range;
            double mean = 0;
            for (int i = 0; i < 9; ++i) range.include(source.at(x + i % 3, y + i / 3));
            for_block([&](float value) {
                range.include(value);
                mean += static_cast<double>(value) / (scale * scale);
            });
            if (mean == wanted) continue;
            const double end = mean > wanted ? range.low : range.high, kept = (wanted - end) / (mean - end);
            for_block([&](float& value) { value = static_cast<float>(end + (value - end) * kept); });
        }
    }
}

Stage anchor(bool, float, std::vector<Range>) { return {}; }

}  // namespace texup
