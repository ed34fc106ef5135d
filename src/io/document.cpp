#include "io/document.hpp"

#include "base/error.hpp"

namespace texup {

Image ReadOptions::allocate(const Layout& layout) const {
    if (layout.width < 1 || layout.height < 1 || layout.channels < 1) fail("its header gives no valid size");
    if (std::max(layout.width, layout.height) > max_side) {
        fail("{}×{} is past the limit of {} texels a side; --max-side raises it", layout.width, layout.height,
             max_side);
    }
    static const uint64_t memory = usable_memory();
    if (const uint64_t bytes = layout.row_bytes() * layout.height; bytes > memory) {
        fail("its texels take {} MB, and there are {} MB of memory", bytes >> 20, memory >> 20);
    }
    if (on_layout) on_layout(layout);
    return Image(layout);
}

}  // namespace texup
