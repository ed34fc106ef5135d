#include "stages/stages.hpp"

namespace texup {

Stage repeat_labels(std::vector<int> channels) {
    return {.after = [labels = std::move(channels)](const Tile& source, Tile& result) {
        for (const int c : labels) result.planes[c] = repeated(source.planes[c], source, result);
    }};
}

}  // namespace texup
