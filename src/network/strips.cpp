#include "network/strips.hpp"

#include <algorithm>
#include <optional>

namespace texup {
namespace {

// Writes the texels of the patches from `first` to `last`, in planes that are `stride` patches wide with their margins.
void weave(const float* texels, ptrdiff_t columns, ptrdiff_t first, ptrdiff_t last, ptrdiff_t stride,
           std::span<Plane> target) {
    const ptrdiff_t width = target[0].width() / 2;
    for (ptrdiff_t y = first / stride; y * stride < last; ++y) {
        const ptrdiff_t start = y * stride, from = std::max(first, start), count = std::min(last, start + width) - from;
        for (int row = 0; row < 2 * std::ssize(target) && count > 0; ++row) {
            const float* __restrict left = texels + 2 * columns * row + (from - first), * __restrict right =
                                                                                            left + columns;
            float* __restrict out = target[row / 2].row(static_cast<int>(y) * 2 + row % 2) + 2 * (from - start);
            for (ptrdiff_t x = 0; x < count; ++x) {
                out[2 * x] = left[x];
                out[2 * x + 1] = right[x];
            }
        }
    }
}

}  // namespace

// Red and blue. The few patches that cannot follow green wait until they fill a strip of their own.
class Strips::Followers {
public:
    Followers(Strips& strips, std::span<const Plane* const> source, std::span<Plane> target)
        : strips_(strips),
          columns_(strips.kernels_.strip),
          stride_(source[0]->width()),
          waiting_(strips.model_, columns_),
          changes_(waiting_.base) {
        for (const size_t c : {0, 2}) {
            channels_.push_back({taps_of(source.subspan(c, 1), strips.model_.shape, 0, 0), &target[c], waiting_,
                                 changes_, AlignedFloats(columns_), AlignedFloats(columns_)});
            channels_.back().run.features.clear();
        }
    }

    // The next strip, which has the patches from `first` to `last`.
    void follow(ptrdiff_t first, ptrdiff_t last, const float* const* taps, const float* features,
                const float* results) {
        Following following{taps, features, results, {}};
        for (size_t i = 0; auto& [own_taps, plane, run, own_results, shares, means] : channels_) {
            run.prepare(strips_.model_.shape, strips_.kernels_, own_taps);
            following.channels[i++] = {own_taps.data(),    run.low.data(), run.high.data(),
                                       own_results.data(), shares.data(),  means.data()};
        }
        strips_.kernels_.follow(following);
        for (Channel& channel : channels_) {
            weave(channel.results.data(), columns_, first, last, stride_, {channel.plane, 1});
            for (int column = 0; column < last - first; ++column) {
                if (channel.own_shares[column] > 0) add(channel, column, first + column);
            }
            for (const float*& tap : channel.taps) tap += columns_;
        }
    }

    void flush() {
        if (places_.empty()) return;
        strips_.run_network(waiting_.features, changes_);
        strips_.kernels_.finish(changes_.data(), waiting_.base.data(), waiting_.low.data(), waiting_.high.data(),
                                changes_.size());
        const ptrdiff_t width = channels_[0].plane->width();
        for (ptrdiff_t i = 0; const auto& [texels, share] : places_) {
            for (ptrdiff_t corner = 0; corner < 4; ++corner) {
                float& texel = texels[corner / 2 * width + corner % 2];
                texel = share * changes_[corner * columns_ + i] + (1 - share) * texel;
            }
            ++i;
        }
        places_.clear();
    }

private:
    struct Channel {
        std::vector<const float*> taps;
        Plane* plane;
        PatchRun run;
        AlignedFloats results, own_shares, means;
    };

    void add(const Channel& channel, ptrdiff_t column, ptrdiff_t patch) {
        const int x = static_cast<int>(2 * (patch % stride_)), y = static_cast<int>(2 * (patch / stride_));
        if (x >= channel.plane->width()) return;
        const ptrdiff_t slot = std::ssize(places_), columns = columns_;
        const float mean = channel.means[column];
        for (float* feature = &waiting_.features[slot]; const float* row : channel.taps) {
            for (int i = 0; i < 5; ++i, feature += columns) *feature = row[column + i] - mean;
        }
        for (ptrdiff_t row = 0; row < 4 * columns; row += columns) {
            for (const auto part : {&PatchRun::base, &PatchRun::low, &PatchRun::high})
                (waiting_.*part)[row + slot] = (channel.run.*part)[row + column];
        }
        places_.emplace_back(&channel.plane->at(x, y), channel.own_shares[column]);
        if (slot + 1 == columns) flush();
    }

    Strips& strips_;
    int columns_;
    ptrdiff_t stride_;
    std::vector<Channel> channels_;
    PatchRun waiting_;
    AlignedFloats changes_;
    std::vector<std::pair<float*, float>> places_;  // of the waiting patches' texels, with their own shares
};

Strips::Strips(const Model& model, const Kernels& kernels, const IntegerModel* integers)
    : model_(model), kernels_(kernels), integers_(integers), values_(layer_values(model, kernels.strip)) {}

void Strips::operator()(std::span<const Plane* const> source, std::span<Plane> target) {
    const Shape& shape = model_.shape;
    const int margin = 2 * halo(shape);
    const ptrdiff_t stride = source[0]->width(), columns = kernels_.strip;
    const ptrdiff_t end = (source[0]->height() - margin) * stride - margin;
    std::optional<Followers> followers;
    if (std::ssize(source) > channels(shape)) {
        followers.emplace(*this, source, target);
        source = source.subspan(1, 1);
        target = target.subspan(1, 1);
    }
    std::vector<const float*> taps = taps_of(source, shape, 0, 0);
    PatchRun run(model_, kernels_.strip);
    AlignedFloats results = run.base;
    for (ptrdiff_t first = 0; first < end; first += columns) {
        const ptrdiff_t last = std::min(end, first + columns);
        run.prepare(shape, kernels_, taps);
        run_network(run.features, results);
        kernels_.finish(results.data(), run.base.data(), run.low.data(), run.high.data(), results.size());
        weave(results.data(), columns, first, last, stride, target);
        if (followers) followers->follow(first, last, taps.data(), run.features.data(), results.data());
        for (const float*& tap : taps) tap += columns;
    }
    if (followers) followers->flush();
}

void Strips::run_network(AlignedFloats& features, AlignedFloats& changes) {
    if (integers_) return kernels_.run_integers(integers_->run(kernels_.strip, features.data(), changes.data()));
    const auto lend = [&] { values_.front().swap(features), values_.back().swap(changes); };
    lend();
    run_layers(model_, kernels_, values_, kernels_.strip);
    lend();
}

}  // namespace texup
