#include "texture/tiling.hpp"

#include <cmath>
#include <map>

namespace texup {
namespace {

// How large the step across a seam may be: in steps beside it, and as a share of that between unrelated lines. Resizing
// and JPEG about double a seamless map's, and then its detail must line up.
constexpr double smooth_step = 1.5, smooth_share = 0.6, resized_step = 2.2, lined_up_share = 0.85;

// Lines that run along the seam. Line 0 is the first after it, and line -1 the last before it.
class Lines {
public:
    Lines(const Image& image, Axis axis, int first_channel, int channels)
        : size_(axis == Axis::x ? image.width : image.height), length_(axis == Axis::x ? image.height : image.width) {
        // A narrow image must not meet its seam again, and an atlas's middle is no evidence either.
        const int depth = std::max(size_ / 2 - 1, 1);
        for (const int line : {0, 1, 2, 3, inner, -1, -2, -3, -4, -1 - inner}) {
            const int at = line >= 0 ? std::min(line, depth) : size_ - 1 - std::min(-1 - line, depth);
            const Planes all = load(image, axis == Axis::x ? Rect{at, 0, 1, length_} : Rect{0, at, length_, 1});
            lines_[line].assign(all.begin() + first_channel, all.begin() + first_channel + channels);
        }
    }

    int length() const { return length_; }

    // The mean difference between two lines over a stretch, with the second slid along by `shift`.
    double step(int a, int b, int from, int count, int shift = 0) const {
        const Planes &first = lines_.at(a), &second = lines_.at(b);
        double sum = 0;
        for (size_t c = 0; c < first.size(); ++c) {
            for (int i = from; i < from + count; ++i) {
                const float difference = std::abs(first[c][i] - second[c][address(i + shift, length_, Edge::wrap)]);
                sum += std::isfinite(difference) ? difference : 0;
            }
        }
        return sum / count / static_cast<double>(first.size());
    }

    double largest_step_beside(int from, int count) const {
        double largest = 0;
        for (const int line : {0, 1, -2, -3}) largest = std::max(largest, step(line, line + 1, from, count));
        return largest;
    }

    // The step at the seam if detail did not line up across it.
    double slid_step() const { return (step(0, -1, 0, length_, 5) + step(0, -1, 0, length_, -5)) / 2; }

    // The step between lines that are not neighbours.
    double distant_step() const {
        const auto at = [&](int distance) {
            return (step(0, distance, 0, length_) + step(-1, -1 - distance, 0, length_)) / 2;
        };
        return std::max(at(3), at(inner));
    }

private:
    static constexpr int inner = 15;
    int size_, length_;
    std::map<int, Planes> lines_;
};

}  // namespace

bool has_plain_border(const Image& image, Axis axis) {
    return Lines(image, axis, 0, image.colors + image.has_alpha).slid_step() < 0.5 / 255;
}

bool tiles_along(const Image& image, Axis axis, int first_channel, int channels) {
    if ((axis == Axis::x ? image.width : image.height) < 4) return false;
    const Lines lines(image, axis, first_channel, channels);
    const double unseen = image.depth == Depth::u8 ? 1.0 / 255 : 1.0 / 65535;
    const double seam = lines.step(0, -1, 0, lines.length()), beside = lines.largest_step_beside(0, lines.length());
    const bool invisible = seam <= 1.1 * beside || seam <= std::min(3 * unseen, beside + 1.5 * unseen);
    const bool smooth = seam <= smooth_step * beside && seam < smooth_share * lines.distant_step();
    // Published maps were mostly resized and compressed without wrapping, which leaves their seams a little rough.
    const bool lines_up =
        seam <= resized_step * beside && seam < lined_up_share * std::min(lines.slid_step(), lines.distant_step());
    if (!invisible && !smooth && !lines_up) return false;
    // One island of an atlas that touches the border is lost in the mean.
    constexpr int stretch = 32;
    for (int from = 0; from + stretch <= lines.length(); from += stretch / 2) {
        if (lines.step(0, -1, from, stretch) >
            4 * std::max(lines.largest_step_beside(from, stretch), beside) + 8 * unseen)
            return false;
    }
    return true;
}

}  // namespace texup
