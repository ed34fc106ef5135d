#include "texture/facts.hpp"
#include <algorithm>
#include <mutex>
#include <utility>
#include "base/parallel.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

constexpr size_t most_codes = 8;
constexpr float sum_tolerance = 2.1F / 255;  // four weights, each rounded to 8 bits

bool is_steady(Range sum) { return sum.low <= sum.high && sum.high - sum.low <= 2 * sum_tolerance; }

// One end of a channel's values, as the high end of `sign` times them.
struct End {
    float first = -HUGE_VALF, second = -HUGE_VALF;  // distinct
    double count = 0;                               // of the first

    void merge(const End& other) {
        second = std::max({second, other.second, first == other.first ? second : std::min(first, other.first)});
        count = (first >= other.first ? count : 0) + (other.first >= first ? other.count : 0);
        first = std::max(first, other.first);
    }
};

// The loops are written so that they vectorise.
End end_of(std::span<const float> values, float sign, const End& known) {
    int beyond = 0;
    const float least = known.second;
    for (const float value : values) beyond += sign * value > least;
    if (beyond == 0) return {};
    int count = 0;
    const float first = known.first;
    for (const float value : values) count += sign * value == first;
    if (count == beyond) return {first, -HUGE_VALF, 1.0 * count};
    End end;
    for (const float value : values) {
        if (sign * value > least && std::isfinite(value)) end.merge({sign * value, -HUGE_VALF, 1});
    }
    return end;
}

struct ChannelTally {
    End low, high;
    std::vector<float> codes;  // one too many once they are no longer few

    void add_code(float value) {
        if (codes.size() <= most_codes && std::isfinite(value) && std::ranges::count(codes, value) == 0)
            codes.push_back(value);
    }

    void add(std::span<const float> values) {
        low.merge(end_of(values, -1, low));
        high.merge(end_of(values, 1, high));
        for (size_t i = 0; i < values.size() && codes.size() <= most_codes; ++i) {
            if (i == 0 || values[i] != values[i - 1]) add_code(values[i]);
        }
    }

    ChannelFacts facts(double texels) const {
        if (high.count == 0) return {.range = {0, 0}, .codes = {}, .no_data = {}};
        constexpr double resting_share = 0.02, uses_of_a_code = 16;
        ChannelFacts found{
            {-low.first, high.first}, low.count > resting_share * texels, high.count > resting_share * texels, {}, {}};
        if (codes.size() <= most_codes && texels >= uses_of_a_code * static_cast<double>(codes.size()))
            found.codes = codes;
        std::ranges::sort(found.codes);
        if (codes.size() <= most_codes) return found;
        // The gap to such a value is several times the range of all the rest.
        constexpr float gap = 3;
        if (low.count > 1 && low.first - low.second > gap * (high.first + low.second)) {
            found.no_data = std::exchange(found.range.low, -low.second);
        } else if (high.count > 1 && high.first - high.second > gap * (high.second + low.first)) {
            found.no_data = std::exchange(found.range.high, high.second);
        }
        return found;
    }
};

struct Tally {
    Layout layout;
    std::vector<ChannelTally> channels;
    bool grey = true, above_alpha = false, all_finite = true;
    std::array<Range, 2> sums;  // of three channels, and of four

    explicit Tally(const Layout& image) : layout(image), channels(image.channels) {}

    Tally restarted() const {
        Tally copy = *this;
        for (ChannelTally& channel : copy.channels) channel.low.count = channel.high.count = 0;
        return copy;
    }

    void add(const Planes& planes) {
        for (size_t c = 0; c < planes.size(); ++c) {
            channels[c].add(planes[c].values());
            if (is_float(layout.depth) && all_finite)
                all_finite = std::ranges::all_of(planes[c].values(), [](float value) { return std::isfinite(value); });
        }
        for (int c = 1; c < layout.colors && grey; ++c)
            grey = std::ranges::equal(planes[0].values(), planes[c].values());
        for (int c = 0; c < layout.colors && layout.premultiplied; ++c) {
            for (size_t i = 0; i < planes[c].size() && !above_alpha; ++i) {
                const float alpha = planes[layout.alpha()][i];
                above_alpha = alpha < 1 && planes[c][i] > alpha + sum_tolerance;
            }
        }
        for (int count = 3; count <= std::min(layout.channels, 4) && layout.colors == 3; ++count) {
            Range& sum = sums[count - 3];
            for (size_t i = 0; i < planes[0].size() && (sum.low > sum.high || is_steady(sum)); ++i)
                sum.include(planes[0][i] + planes[1][i] + planes[2][i] + (count == 4 ? planes[3][i] : 0));
        }
    }

    void merge(const Tally& other) {
        for (size_t c = 0; c < channels.size(); ++c) {
            channels[c].low.merge(other.channels[c].low);
            channels[c].high.merge(other.channels[c].high);
            for (const float code : other.channels[c].codes) channels[c].add_code(code);
        }
        grey = grey && other.grey;
        above_alpha = above_alpha || other.above_alpha;
        all_finite = all_finite && other.all_finite;
        for (size_t i = 0; i < sums.size(); ++i)
            sums[i] = {std::min(sums[i].low, other.sums[i].low), std::max(sums[i].high, other.sums[i].high)};
    }
};

}  // namespace

bool ChannelFacts::is_coded() const {
    constexpr float least_gap = 8.0F / 255;
    return codes.size() > 1 &&
           std::ranges::adjacent_find(codes, [](float a, float b) { return b - a < least_gap; }) == codes.end();
}

Facts gather_facts(const Image& image, const Hints& hints) {
    const std::vector<Rect> bands = tiles_of(image.whole(), {image.width, std::max(1, (1 << 18) / image.width)});
    Tally all(image);
    std::mutex mutex;
    parallel_for(static_cast<int>(bands.size()), [&](int i) {
        std::unique_lock lock(mutex);
        Tally band = all.restarted();  // so that what is already refuted is not looked for
        lock.unlock();
        for (const Rect& rows : tiles_of(bands[i], {image.width, std::max(1, 4096 / image.width)})) {
            Planes planes = load(image, rows);
            for (const int c : hints.labels) std::ranges::fill(planes[c].values(), 0.0F);
            band.add(planes);
        }
        lock.lock();
        all.merge(band);
    });
    Facts facts{{}, all.grey, all.above_alpha, std::nullopt, all.all_finite ? "" : describe_non_finite(image)};
    for (const ChannelTally& channel : all.channels)
        facts.channels.push_back(channel.facts(1.0 * image.width * image.height));
    const auto varies = [&](int c) { return !facts.channels[c].is_constant(); };
    for (const int count : {3, 4}) {
        const Range sum = all.sums[count - 3];
        if (!facts.sum && is_steady(sum) && sum.low > 0 &&
            (count == 3 ? varies(0) + varies(1) + varies(2) > 1 : varies(3)))
            facts.sum =
                ConstantSum{count, std::abs(sum.low + sum.high - 2) < 2 * sum_tolerance ? 1 : (sum.low + sum.high) / 2};
    }
    // Three channels that all but stand still have a steady sum, and it says nothing.
    const auto is_wide = [](const ChannelFacts& channel) {
        return channel.range.high - channel.range.low > 8 * sum_tolerance;
    };
    if (facts.sum && std::ranges::none_of(std::span(facts.channels).first(facts.sum->channels), is_wide))
        facts.sum.reset();
    return facts;
}

}  // namespace texup
