#pragma once

#include <cstddef>
#include <utility>

#include "network/lanes.hpp"
#include "temporal/kernels.hpp"

// The kernels' colours, and how they pass between grids and lanes.
namespace texup::temporal::TEXUP_ISA {

using namespace texup::TEXUP_ISA;

TEXUP_PATCH Floats lesser(Floats a, float b) { return texup::TEXUP_ISA::lesser(a, every(b)); }
TEXUP_PATCH Floats greater(Floats a, float b) { return texup::TEXUP_ISA::greater(a, every(b)); }
using texup::TEXUP_ISA::greater;
using texup::TEXUP_ISA::lesser;
using texup::TEXUP_ISA::load;
TEXUP_PATCH Floats square(Floats value) { return value * value; }
TEXUP_PATCH Floats unit_range(Floats value) { return clamped(value, 0, 1); }

// A Light in each lane.
struct Colors {
    Floats channels[4];

    Colors() = default;
    TEXUP_PATCH Colors(Floats r, Floats g, Floats b, Floats a) : channels{r, g, b, a} {}
    TEXUP_PATCH Colors(Floats all) : Colors(all, all, all, all) {}
    TEXUP_PATCH Colors(float all) : Colors(every(all)) {}

    TEXUP_PATCH Floats operator[](int channel) const { return channels[channel]; }
};

template <class Function, class... Arguments>
TEXUP_PATCH Colors each(Function function, const Arguments&... colors) {
    return {function(colors[0]...), function(colors[1]...), function(colors[2]...), function(colors[3]...)};
}

TEXUP_PATCH Colors operator+(const Colors& a, const Colors& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}
TEXUP_PATCH Colors operator-(const Colors& a, const Colors& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}
TEXUP_PATCH Colors operator*(const Colors& a, const Colors& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}
TEXUP_PATCH Colors lesser(const Colors& a, const Colors& b) {
    return each([](Floats x, Floats y) { return lesser(x, y); }, a, b);
}
TEXUP_PATCH Colors greater(const Colors& a, const Colors& b) {
    return each([](Floats x, Floats y) { return greater(x, y); }, a, b);
}
TEXUP_PATCH Colors magnitudes(const Colors& a) {
    return each([](Floats x) { return magnitude(x); }, a);
}
TEXUP_PATCH Colors either(Ints first, const Colors& a, const Colors& b) {
    return each([first](Floats x, Floats y) { return first ? x : y; }, a, b);
}
TEXUP_PATCH Colors mixed(const Colors& a, const Colors& b, Floats share) { return a + share * (b - a); }
TEXUP_PATCH Floats sum_of(const Colors& a) { return (a[0] + a[1]) + (a[2] + a[3]); }
TEXUP_PATCH Colors without_alpha(const Colors& a) { return {a[0], a[1], a[2], Floats{}}; }

// By brightness_weights().
TEXUP_PATCH Floats brightness(const Colors& a) { return 0.25F * (a[0] + a[2] + a[3]) + 0.5F * a[1]; }

using Bounds = BoundsOf<Colors>;
using Cues = CuesOf<Floats, Colors>;
using Pixel = PixelOf<Floats, Colors>;

TEXUP_PATCH Bounds joined(const Bounds& a, const Bounds& b) { return {lesser(a.low, b.low), greater(a.high, b.high)}; }
TEXUP_PATCH Colors within(const Bounds& bounds, const Colors& a) { return lesser(greater(a, bounds.low), bounds.high); }
TEXUP_PATCH Floats size_of(const Bounds& bounds) { return brightness(bounds.high - bounds.low); }

constexpr std::make_integer_sequence<int, lane_count> all_lanes;

TEXUP_PATCH Ints held(Ints value, int low, int high) {
    value = value > low ? value : Ints{} + low;
    return value < high ? value : Ints{} + high;
}

TEXUP_PATCH ptrdiff_t inside(int index, int size) { return index < 0 ? 0 : index < size ? index : size - 1; }

// Lanes past the end repeat the last.
TEXUP_PATCH Ints counted_from(int first, int end) {
    Ints steps{};
    TEXUP_UNROLL for (int lane = 0; lane < lane_count; ++lane) steps[lane] = lane;
    return held(first + steps, first, end - 1);
}

// One Light. Every grid starts at a multiple of its size, as all memory from the heap does.
using Quad = float __attribute__((vector_size(16)));

// Within each four lanes.
template <int... Lane>
TEXUP_PATCH Colors transposed(const Colors& rows, std::integer_sequence<int, Lane...>) {
    const auto evens = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, (Lane / 4 * 4 + Lane % 2 * 2 + Lane / 2 % 2 * lane_count)...);
    };
    const auto odds = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, (Lane / 4 * 4 + Lane % 2 * 2 + Lane / 2 % 2 * lane_count + 1)...);
    };
    const Colors half(evens(rows[0], rows[1]), evens(rows[2], rows[3]), odds(rows[0], rows[1]), odds(rows[2], rows[3]));
    return {evens(half[0], half[1]), evens(half[2], half[3]), odds(half[0], half[1]), odds(half[2], half[3])};
}

template <class Half, int... Lane>
TEXUP_PATCH auto side_by_side(Half a, Half b, std::integer_sequence<int, Lane...>) {
#if defined(__AVX2__) && !defined(__clang__)
    // GCC loads the half straight into place only in this form.
    if constexpr (sizeof(Half) == 16)
        return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(a), b, 1);
    else
#endif
        return __builtin_shufflevector(a, b, Lane...);
}

// The quads of every fourth lane from `lane` on.
template <int Lanes, class Get>
TEXUP_PATCH auto quads_from(int lane, const Get& quad_of) {
    if constexpr (Lanes == 4) {
        return quad_of(lane);
    } else {
        return side_by_side(quads_from<Lanes / 2>(lane, quad_of), quads_from<Lanes / 2>(lane + Lanes / 2, quad_of),
                            std::make_integer_sequence<int, Lanes>{});
    }
}

// Faster than the instructions that gather.
template <class Get>
TEXUP_PATCH Colors gathered(const Get& quad_of) {
    return transposed({quads_from<lane_count>(0, quad_of), quads_from<lane_count>(1, quad_of),
                       quads_from<lane_count>(2, quad_of), quads_from<lane_count>(3, quad_of)},
                      all_lanes);
}

// For each lane, a cell of a grid whose cells are `Record`s. Consecutive ones need no register for each.
template <class Record, bool Consecutive = false>
class Places {
public:
    static constexpr unsigned floats = sizeof(Record) / sizeof(Floats);
    static_assert(floats % 4 == 0);

    TEXUP_PATCH explicit Places(Ints cells) {
        using Unsigned = unsigned __attribute__((vector_size(sizeof(Ints))));
        Unsigned starts = Unsigned(cells) * floats;
        if (!Consecutive) asm("" : "+m"(starts));  // a load costs less than taking a lane out of a register
        TEXUP_UNROLL for (int lane = 0; lane < lane_count; ++lane) starts_[lane] =
            Consecutive ? size_t{starts[0]} + lane * size_t{floats} : starts[lane];
    }

    // The first four floats of each cell.
    TEXUP_PATCH Colors four(const float* grid) const {
        return gathered([&](int lane) { return *reinterpret_cast<const Quad*>(grid + starts_[lane]); });
    }

    TEXUP_PATCH void read(const float* grid, Record& record) const {
        TEXUP_UNROLL for (size_t i = 0; i < floats / 4; ++i) reinterpret_cast<Colors*>(&record)[i] = four(grid + 4 * i);
    }

    // From that offset in the record on. Where lanes share a cell, the first wins.
    TEXUP_PATCH void write(const Record& record, float* grid, size_t offset = 0) const {
        TEXUP_UNROLL for (size_t i = offset / sizeof(Colors); i < floats / 4; ++i) {
            const Colors quads = transposed(reinterpret_cast<const Colors*>(&record)[i], all_lanes);
            TEXUP_UNROLL for (int lane = lane_count - 1; lane >= 0; --lane) {
                const Floats all = quads[lane % 4];
                const int at = lane / 4 * 4;
                *reinterpret_cast<Quad*>(grid + 4 * i + starts_[lane]) =
                    Quad{all[at], all[at + 1], all[at + 2], all[at + 3]};
            }
        }
    }

    // Too many rows are walked side by side for the processor to foresee. This asks for a vector's cells, further on.
    TEXUP_PATCH void prefetch(const float* grid, size_t ahead) const {
        TEXUP_UNROLL for (size_t i = 0; i < size_t{floats} * lane_count; i += 16)
            __builtin_prefetch(grid + starts_[0] + ahead * floats + i);
    }

private:
    size_t starts_[lane_count];
};

template <class Record, class Float>
TEXUP_PATCH Float* row_of(Float* grid, int width, ptrdiff_t y) {
    return grid + y * width * Places<Record>::floats;
}

}  // namespace texup::temporal::TEXUP_ISA
