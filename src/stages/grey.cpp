#include "stages/stages.hpp"

namespace texup {

Stage keep_grey() {
    const auto level = [](const Tile& source, Tile& result) {
        const Planes& rgb = source.planes;
        Plane tinted(source.rect.width, source.rect.height), grey = tinted;
        for (size_t i = 0; i < tinted.size(); ++i) tinted[i] = rgb[0][i] != rgb[1][i] || rgb[0][i] != rgb[2][i] ? 1 : 0;
        bool any = false;
        for (int y = 1; y + 1 < grey.height(); ++y) {
            for (int x = 1; x + 1 < grey.width(); ++x) {
                int plain = 0;
                while (plain < 9 && tinted.at(x + plain % 3 - 1, y + plain / 3 - 1) == 0) ++plain;
                if (plain == 9) grey.at(x, y) = 1;
                any = any || plain == 9;
            }
        }
        if (!any) return;
        const Plane mask = repeated(grey, source, result);
        Planes& made = result.planes;
        for (size_t i = 0; i < mask.size(); ++i) {
            if (mask[i] > 0)
                made[0][i] = made[1][i] = made[2][i] = made[0][i] + (made[1][i] + made[2][i] - 2 * made[0][i]) / 3;
        }
    };
    return {.after = level, .context = 1};
}

}  // namespace texup
