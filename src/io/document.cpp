#include "io/document.hpp"

#include "base/error.hpp"
#include "base/system.hpp"

namespace texup {

Image ReadOptions::allocate(const Layout& layout) const {
    if (layout.width < 1 || layout.height < 1 || layout.channels < 1) fail("its header gives no valid size");
    check_limits(layout);
    if (on_layout) on_layout(layout);
    Image image(layout);
    prefer_huge_pages(image.bytes.data(), image.bytes.size());
    return image;
}

}  // namespace texup
