// Searches the modes of BC6H and BC7, each with the few partitions that promise most, for the least squared error.
#include "blocks/line_fit.hpp"

namespace texup::TEXUP_ISA {
namespace {

// The best so far in each lane.
struct Search {
    BlockFields<Ints>& best;
    Floats error = every(1e30F);

    void consider(const BlockFields<Ints>& fields, Floats own_error, Ints allowed = ~Ints{}) {
        const Ints better = (own_error < error) & allowed;
        if (!any(better)) return;
        error = better ? own_error : error;
        const auto keep = [&](Ints& kept, Ints found) { kept = better ? found : kept; };
        keep(best.mode, fields.mode), keep(best.partition, fields.partition);
        keep(best.rotation, fields.rotation), keep(best.swapped, fields.swapped);
        for (int i = 0; i < 24; ++i) keep(best.ends[i / 4][i % 4], fields.ends[i / 4][i % 4]);
        for (int i = 0; i < 32; ++i) keep(best.indices[i / 16][i % 16], fields.indices[i / 16][i % 16]);
    }
};

// A partition for each lane.
struct Shapes {
    Ints numbers{}, subsets[16] = {}, anchors[3] = {};

    Shapes() = default;
    Shapes(int count, Ints chosen) : numbers(chosen) {
        for (int lane = 0; lane < lane_count; ++lane) {
            const Partition& shape = partition(count, numbers[lane]);
            for (int i = 0; i < 16; ++i) subsets[i][lane] = shape.subsets[i] - '0';
            for (int i = 0; i < 3; ++i) anchors[i][lane] = shape.anchors[i];
        }
    }

    template <int Count>
    Points<Count> points(const Texels& texels, int subset) const {
        return {texels, [&](int i) { return subsets[i] == subset ? every(1) : every(0); }};
    }
};

// Ranks partitions by about the error that their subsets' lines would leave.
template <int Count>
class Ranking {
public:
    Ranking(const Texels& texels, int subsets, int partitions) : subsets_(subsets), partitions_(partitions) {
        Sums terms[16], whole(0);
        for (int i = 0; i < 16; ++i) {
            for (int a = 0, k = Count; a < Count; ++a) {
                terms[i].at[a] = texels[a][i] - texels[a][5];
                for (int b = 0; b <= a; ++b) terms[i].at[k++] = terms[i].at[a] * terms[i].at[b];
            }
            whole.add(terms[i], 1);
        }
        for (int number = 0; number < partitions; ++number) {
            const char* digits = partition(subsets, number).subsets;
            Sums rest = whole;
            errors_[number] = Floats{};
            for (int subset = 1; subset < subsets; ++subset) {
                unsigned members = 0;
                for (int i = 0; i < 16; ++i) members |= unsigned{digits[i] == '0' + subset} << i;
                Sums own = terms[__builtin_ctz(members)];
                while (members &= members - 1) own.add(terms[__builtin_ctz(members)], 1);
                rest.add(own, -1);
                errors_[number] += own.error();
            }
            errors_[number] += rest.error();
        }
    }

    Shapes next() {
        Floats least = errors_[0];
        Ints chosen{};
        for (int number = 1; number < partitions_; ++number) {
            chosen = errors_[number] < least ? Ints{} + number : chosen;
            least = lesser(least, errors_[number]);
        }
        for (int lane = 0; lane < lane_count; ++lane) errors_[chosen[lane]][lane] = 1e30F;
        return {subsets_, chosen};
    }

private:
    // Of each channel, and of each product of two.
    struct Sums {
        static constexpr int size = Count + Count * (Count + 1) / 2;
        Floats at[size];
        float texels = 1;

        Sums() = default;
        explicit Sums(float count) : at{}, texels(count) {}

        void add(const Sums& other, float sign) {
            TEXUP_UNROLL for (int k = 0; k < size; ++k) at[k] = sign > 0 ? at[k] + other.at[k] : at[k] - other.at[k];
            texels += sign * other.texels;
        }

        // The variance off the principal axis, and a share of that along it for the indices' coarseness.
        Floats error() const {
            constexpr float explained = 0.97F;
            Floats covariance[Count][Count], axis[Count], total{}, along{}, length = every(1e-12F);
            for (int a = 0, k = Count; a < Count; ++a) {
                for (int b = 0; b <= a; ++b)
                    covariance[b][a] = covariance[a][b] = at[k++] - at[a] * (1 / texels) * at[b];
                total += covariance[a][a];
            }
            widest(covariance, 1, axis);
            for (int a = 0; a < Count; ++a) {
                Floats stretched{};
                for (int b = 0; b < Count; ++b) stretched += covariance[a][b] * axis[b];
                along += stretched * axis[a], length += axis[a] * axis[a];
            }
            return total - explained * along / length;
        }
    };

    int subsets_, partitions_;
    Floats errors_[64];
};

constexpr Steps steps_of(int bits) { return {static_cast<float>((1 << bits) - 1), true}; }

template <int Count>
void store_fit(const Fit<Count>& fit, Ints (*ends)[4], int first_channel) {
    for (int c = 0; c < Count; ++c) {
        ends[0][first_channel + c] = to_ints(fit.codes.from[c]);
        ends[1][first_channel + c] = to_ints(fit.codes.to[c]);
    }
}

// What it costs that clear or solid texels are no longer so, on a line that they share with the colour.
Floats alpha_damage(const Points<4>& points, const Fit<4>& fit, const Precision& precision) {
    const Codes codes(precision, 3, 0);
    const Floats from = codes.value(fit.codes.from[3]), to = codes.value(fit.codes.to[3]);
    Floats damage{};
    for (int i = 0; i < 16; ++i) {
        const Floats alpha = points.channels[3][i],
                     off = rounded(from + precision.steps.share(fit.indices[i]) * (to - from)) - alpha;
        damage += points.weights[i] * (exactness(alpha) - 1) * off * off;
    }
    return damage;
}

template <int Count>
void try_bc7(const Texels& texels, int number, const Shapes& shapes, Ints allowed, Search& search,
             Floats alpha_weight = every(1)) {
    const Bc7Mode& mode = bc7_modes[number];
    const Precision precision{
        {mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits}, mode.parity, steps_of(mode.index_bits)};
    BlockFields<Ints> fields{Ints{} + number, shapes.numbers, {}, {}, {}, {}};
    Floats error{};
    for (int subset = 0; subset < mode.subsets; ++subset) {
        const Points<Count> points = shapes.points<Count>(texels, subset);
        const Fit<Count> fit = fit_line(points, precision, 1, 2, alpha_weight);
        error += fit.error;
        if constexpr (Count == 4) error += alpha_damage(points, fit, precision);
        store_fit(fit, fields.ends + subset + subset, 0);
        for (int i = 0; i < 16; ++i) fields.indices[0][i] |= to_ints(fit.indices[i]) & (shapes.subsets[i] == subset);
    }
    search.consider(fields, error, allowed);
}

// Modes 4 and 5 give one channel a line of its own.
void try_own_line(const Texels& texels, int rotation, Search& search) {
    Texels turned;
    for (int i = 0; i < 64; ++i)
        turned[i / 16][i % 16] = texels[rotation == 0            ? i / 16
                                        : i / 16 == rotation - 1 ? 3
                                        : i / 16 == 3            ? rotation - 1
                                                                 : i / 16][i % 16];
    const Points<3> colors(turned, [](int) { return every(1); });
    const Points<1> alone(turned + 3, [&](int i) { return rotation == 0 ? exactness(turned[3][i]) : every(1); });
    for (int choice = 0; choice < 3; ++choice) {
        const int number = choice == 0 ? 5 : 4, swapped = choice / 2;
        const Bc7Mode& mode = bc7_modes[number];
        const int bits[2] = {mode.index_bits, mode.alpha_index_bits};
        const Fit<3> color = fit_line(
            colors, {{mode.color_bits, mode.color_bits, mode.color_bits}, Parity::none, steps_of(bits[swapped])},
            rotation == 0 ? 4 : 1, 2);
        const Fit<1> alpha =
            fit_line(alone, {{mode.alpha_bits}, Parity::none, steps_of(bits[1 - swapped])}, rotation == 0 ? 4 : 1, 2);
        BlockFields<Ints> fields{Ints{} + number, {}, Ints{} + rotation, Ints{} + swapped, {}, {}};
        store_fit(color, fields.ends, 0);
        store_fit(alpha, fields.ends, 3);
        for (int i = 0; i < 16; ++i)
            fields.indices[0][i] = to_ints(color.indices[i]), fields.indices[1][i] = to_ints(alpha.indices[i]);
        // Among the colours, alpha is sure to stay exact only where it is solid throughout.
        search.consider(fields, color.error + alpha.error,
                        rotation == 0 ? ~Ints{} : colors.mean[rotation - 1] > 254.99F);
    }
}

constexpr float largest_half = 0x7bff;

// BC6H interpolates the bits of half floats, which are close to logarithms, so least squares on them is least relative
// error. This goes between those bits, negated for a negative value, and an endpoint's code.
struct HalfCodes {
    float top, step;
    bool is_signed;

    HalfCodes(int bits, bool has_sign)
        : top(static_cast<float>((1 << (bits - has_sign)) - 1)),
          step((largest_half + 1) / (top + 1)),
          is_signed(has_sign) {}

    Floats code(Floats value) const {
        return to_floats(to_ints(clamped(value * (1 / step), is_signed ? -top : 0, top)));
    }
    Floats value(Floats code) const {
        const Floats size = greater(code, -code), own = size == 0     ? size
                                                        : size == top ? every(largest_half)
                                                                      : (size + 0.5F) * step;
        return code < 0 ? -own : own;
    }
};

Line<3> free_line(const Points<3>& points, Steps steps, Ints anchor) {
    PerTexel indices;
    places_along(points, indices);
    for (Floats& index : indices) index = steps.index_at(index * steps.last);
    Line<3> line;
    for (int round = 0; round < 2; ++round) {
        const Quadratic<3> form(points, indices, steps);
        for (int c = 0; c < 3; ++c) {
            // A little past the texels in bits is many times as bright.
            Floats most = points.channels[c][0];
            for (const Floats& value : points.channels[c]) most = greater(most, value);
            line.from[c] = lesser(most, points.mean[c] + form.best_from(c));
            line.to[c] = lesser(most, points.mean[c] + form.best_to(c, form.best_from(c)));
        }
        choose_indices(points, line, steps, indices);
    }
    // An anchor's index has no top bit, so its line must start at the nearer end.
    Ints turns{};
    for (int i = 0; i < 16; ++i) turns |= (anchor == i) & (2 * indices[i] > steps.last);
    const Line<3> found = line;
    for (int c = 0; c < 3; ++c)
        line.from[c] = turns ? found.to[c] : found.from[c], line.to[c] = turns ? found.from[c] : found.to[c];
    return line;
}

void try_bc6h(const Texels& texels, int subsets, const Shapes& shapes, bool is_signed, Search& search) {
    constexpr int modes_tried = 8;  // the rest favour one channel, and seldom win
    const Steps steps = steps_of(subsets == 1 ? 4 : 3);
    const Points<3> points[2] = {shapes.points<3>(texels, 0), shapes.points<3>(texels, 1)};
    Line<3> lines[2];
    for (int s = 0; s < subsets; ++s) lines[s] = free_line(points[s], steps, shapes.anchors[s]);
    for (int number = 0; number < modes_tried; ++number) {
        const Bc6hMode& mode = bc6h_modes[number];
        if (mode.subsets != subsets) continue;
        const HalfCodes scale(mode.bits, is_signed);
        const auto reach =
            static_cast<float>(mode.bits == mode.delta_bits[0] ? 1 << 20 : 1 << (mode.delta_bits[0] - 1));
        BlockFields<Ints> fields{Ints{} + number, shapes.numbers, {}, {}, {}, {}};
        Floats error{};
        for (int s = 0; s < subsets; ++s) {
            Line<3> stored;
            for (int i = 0; i < 6; ++i) {
                const int c = i % 3;
                const Floats base = scale.code(lines[0].from[c]),
                             own = scale.code((i < 3 ? lines[s].from : lines[s].to)[c]);
                const Floats code = base + clamped(own - base, -reach, reach - 1);
                fields.ends[2 * s + i / 3][c] = to_ints(code);
                (i < 3 ? stored.from : stored.to)[c] = scale.value(code);
            }
            PerTexel indices;
            error += choose_indices(points[s], stored, steps, indices);
            Floats step_squared{};
            for (int c = 0; c < 3; ++c)
                step_squared +=
                    (stored.to[c] - stored.from[c]) * (stored.to[c] - stored.from[c]) * (1 / steps.last / steps.last);
            for (int i = 0; i < 16; ++i) {
                const Floats excess =
                    shapes.anchors[s] == i ? greater(indices[i] - (steps.last - 1) / 2, every(0)) : every(0);
                error += excess * excess * step_squared;
                fields.indices[0][i] |= to_ints(indices[i] - excess) & (shapes.subsets[i] == s);
            }
        }
        search.consider(fields, error);
    }
}

}  // namespace

void encode_bc7(const Texels& texels, BlockFields<Ints>& fields) {
    // Below these squared errors of a block, two subsets have nothing to gain, and the dearer modes little.
    constexpr float fine = 4, fair = 160;
    Ints solid = ~Ints{};
    for (const Floats& alpha : texels[3]) solid &= alpha == 255;
    Search search{fields};
    try_bc7<4>(texels, 6, {}, ~Ints{}, search, solid ? every(1000) : every(4));
    if (const Ints wanted = solid & (search.error > fine); any(wanted)) {
        Ranking<3> ranking(texels, 2, 64);
        for (int tries = 0; tries < 3; ++tries) {
            const Shapes shapes = ranking.next();
            try_bc7<3>(texels, 1, shapes, wanted, search);
            try_bc7<3>(texels, 3, shapes, wanted, search);
        }
    }
    if (any(~solid)) {
        try_own_line(texels, 0, search);
        Ranking<4> ranking(texels, 2, 64);
        for (int tries = 0; tries < 2; ++tries) try_bc7<4>(texels, 7, ranking.next(), ~solid, search, every(4));
    }
    if (const Ints wanted = solid & (search.error > fair); any(wanted)) {
        for (int rotation = 1; rotation < 4; ++rotation) try_own_line(texels, rotation, search);
        const Shapes shapes = Ranking<3>(texels, 3, 64).next();
        try_bc7<3>(texels, 2, shapes, wanted, search);
        try_bc7<3>(texels, 0, shapes, wanted & (shapes.numbers < 16), search);
    }
}

void encode_bc6h(const Texels& texels, bool is_signed, BlockFields<Ints>& fields) {
    Search search{fields};
    try_bc6h(texels, 1, {}, is_signed, search);
    Ranking<3> ranking(texels, 2, 32);
    for (int tries = 0; tries < 4; ++tries) try_bc6h(texels, 2, ranking.next(), is_signed, search);
}

}  // namespace texup::TEXUP_ISA
