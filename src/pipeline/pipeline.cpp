#include "pipeline/pipeline.hpp"

#include <memory>
#include <mutex>

#include "base/parallel.hpp"

namespace texup {
namespace {

// A tile this wide, of a band's rows, stays in the CPU's L2.
constexpr int cached_width = 512;

// At this many times its halo, a tile spends a fifth of its work on the halo. Past the largest side, in texels of the
// result, it would take too much memory.
constexpr int halos_across = 7, largest_side = 1024;

// In texels of the result, though it is chosen in the source's, where the halo is.
Size tile_size(const Resize& resize) {
    const int halo = std::max(resize.needs({0, 0, 1, 1}).width / 2, 1);
    const auto side = [&](int least, int from, int to) {
        const auto of_result = [&](int64_t texels) { return std::min<int64_t>((texels * to + from - 1) / from, to); };
        return static_cast<int>(
            std::max(of_result(least), std::min<int64_t>(of_result(int64_t{halos_across} * halo), largest_side)));
    };
    const int width = side(resize.least_tile.width, resize.from.width, resize.to.width);
    return {(width + cached_width - 1) / cached_width * cached_width,
            side(resize.least_tile.height, resize.from.height, resize.to.height)};
}

// By tiles, because a slow model takes long over a band.
class Progress {
public:
    void add(const Rect& tile, const Layout& whole) {
        if (!current_context().progress) return;
        const std::lock_guard lock(mutex_);
        texels_ += int64_t{tile.width} * tile.height;
        current_context().progress(static_cast<int>(std::min<int64_t>(texels_ / whole.width, whole.height)),
                                   whole.height);
    }

private:
    std::mutex mutex_;
    int64_t texels_ = 0;
};

}  // namespace

Pipeline::Pipeline(Reader read, Resize resize, const Layout& layout)
    : read_(std::move(read)), resize_(std::move(resize)), layout_(layout) {}

Planes Pipeline::in_cell(int column, int row, Rect wanted) const {
    const auto [width, height] = resize_.from;
    const Rect needed = resize_.needs(wanted);
    return resize_.make({needed, resize_.from, read_({column * width, row * height, width, height}, needed)}, wanted)
        .planes;
}

Planes Pipeline::tile(Rect wanted) const {
    if (layout_.size() == resize_.to) return in_cell(0, 0, wanted);
    const auto [width, height] = resize_.to;
    Planes planes(layout_.channels, Plane(wanted.width, wanted.height));
    for (const Rect& cell : tiles_of(under(wanted, resize_.to, {1, 1}), 1)) {
        const Rect part = overlap(wanted, {cell.x * width, cell.y * height, width, height});
        const Planes made = in_cell(cell.x, cell.y, part.moved(-cell.x * width, -cell.y * height));
        for (size_t c = 0; c < planes.size(); ++c) {
            for (int y = 0; y < part.height; ++y)
                std::copy_n(made[c].row(y), part.width, &planes[c].at(part.x - wanted.x, part.y - wanted.y + y));
        }
    }
    return planes;
}

RowSource Pipeline::rows() const {
    const Size tile = tile_size(resize_);
    const auto make = [self = *this, tile, progress = std::make_shared<Progress>()](int first, int count) {
        Image band(self.layout_.resized(self.layout_.width, count));
        const std::vector<Rect> tiles = tiles_of({0, first, band.width, count}, {tile.width, count});
        parallel_for(static_cast<int>(tiles.size()), [&](int i) {
            store(self.tile(tiles[i]), band, tiles[i].x, 0);
            progress->add(tiles[i], self.layout_);
        });
        return band;
    };
    return {layout_, make, (tile.height + band_rows - 1) / band_rows};
}

}  // namespace texup
