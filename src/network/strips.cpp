#include "network/strips.hpp"
#include <algorithm>
#include "network/layers.hpp"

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

Strips::Strips(const Model& model, const Kernels& kernels, const IntegerModel* integers)
    : model_(model),
      kernels_(kernels),
      integers_(integers),
      leader_(model, kernels.strip),
      follower_(leader_),
      values_(layer_values(model, kernels.strip)),
      leading_results_(leader_.base),
      results_(leader_.base),
      own_shares_(kernels.strip),
      own_features_(leader_.features),
      own_changes_(leader_.base) {}

void Strips::operator()(std::span<const Plane* const> source, std::span<Plane> target) {
    const Shape& shape = model_.shape;
    const int margin = 2 * halo(shape);
    const ptrdiff_t stride = source[0]->width(), columns = kernels_.strip;
    const ptrdiff_t end = (source[0]->height() - margin) * stride - margin;
    const size_t together = channels(shape), groups = source.size() / together, leading = groups / 2;
    std::vector<std::vector<const float*>> taps;
    for (size_t group = 0; group < groups; ++group)
        taps.push_back(taps_of(source.subspan(group, together), shape, 0, 0));
    for (ptrdiff_t first = 0; first < end; first += columns) {
        const auto prepare = [&](PatchRun& run, size_t group) {
            run.prepare(shape, kernels_, taps[group]);
            for (const float*& tap : taps[group]) tap += columns;
        };
        const auto write = [&](const AlignedFloats& results, size_t group) {
            weave(results.data(), columns, first, std::min(end, first + columns), stride,
                  target.subspan(group, together));
        };
        prepare(leader_, leading);
        run_network(leader_.features, leader_.columns, leading_results_);
        kernels_.finish(leading_results_.data(), leader_.base.data(), leader_.low.data(), leader_.high.data(),
                        leader_.base.size());
        write(leading_results_, leading);
        for (size_t group = 0; group < groups; ++group) {
            if (group == leading) continue;
            prepare(follower_, group);
            follow();
            write(results_, group);
        }
    }
}

void Strips::run_network(AlignedFloats& features, int columns, AlignedFloats& changes) {
    if (integers_) return kernels_.run_integers(integers_->run(columns, features.data(), changes.data()));
    const auto lend = [&] { values_.front().swap(features), values_.back().swap(changes); };
    lend();
    run_layers(model_, kernels_, values_, columns);
    lend();
}

// The layers run for the few patches that cannot follow, moved side by side.
void Strips::follow() {
    auto& [columns, features, base, low, high] = follower_;
    kernels_.follow({features.data(), base.data(), low.data(), high.data(), leader_.features.data(),
                     leader_.base.data(), leading_results_.data(), results_.data(), own_shares_.data()});
    std::array<int, widest_strip> own;
    int count = 0;
    for (int column = 0; column < columns; ++column) own[count] = column, count += own_shares_[column] > 0;
    if (count == 0) return;
    const ptrdiff_t width = padded(count), rows = std::ssize(own_features_) / columns;
    const bool is_moved = width < columns;
    for (ptrdiff_t row = 0; row < rows && is_moved; ++row) {
        for (int i = 0; i < count; ++i) own_features_[row * width + i] = features[row * columns + own[i]];
    }
    run_network(is_moved ? own_features_ : features, static_cast<int>(width), own_changes_);
    for (ptrdiff_t row = 0; row < 4; ++row) {
        for (int i = 0; i < count; ++i) {
            const ptrdiff_t at = row * columns + own[i];
            const float change = own_changes_[row * width + (is_moved ? i : own[i])], share = own_shares_[own[i]];
            results_[at] =
                share * std::min(high[at], std::max(low[at], base[at] + change)) + (1 - share) * results_[at];
        }
    }
}

}  // namespace texup
