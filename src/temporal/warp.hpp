#pragma once

#include "temporal/colors.hpp"

namespace texup::temporal::TEXUP_ISA {

// Beside a bright light, Lanczos's lobes would outweigh all else. So where its result is further from the bilinear one
// than the four nearest cells are from each other, this goes back to the bilinear one.
TEXUP_PATCH Colors without_ringing(const Colors& sharp, const Colors& soft, const Bounds& four) {
    const auto channel = [](Floats lobed, Floats plain, Floats low, Floats high) {
        const Floats detail = lobed - plain, range = high - low + 0.04F * magnitude(high) + 1e-12F;
        return greater(plain + detail / (1 + square(square(detail / range) + 1e-6F)), low - 0.5F * magnitude(low));
    };
    return each(channel, sharp, soft, four.low, four.high);
}

TEXUP_PATCH Ints is_inside(const Past& past, Floats x, Floats y) {
    return (x >= -0.5F) & (y >= -0.5F) & (x <= static_cast<float>(past.width) - 0.5F) &
           (y <= static_cast<float>(past.height) - 0.5F);
}

// Reads the history between its cells, at a point for each lane. Cell (x, y) lies at the point (x, y).
class Warp {
public:
    TEXUP_PATCH Warp(const Past& past, Floats x, Floats y)
        : past_(past),
          across_(x, past.width),
          down_(y, past.height),
          corners_(down_.before * past.width + across_.before) {}

    TEXUP_PATCH Colors state() const {
        corners_.prefetch(row_of<Colors>(past_.state, past_.width, 1), run_length);
        return bilinear(corner(past_.state, 0, 0), corner(past_.state, 1, 0), corner(past_.state, 0, 1),
                        corner(past_.state, 1, 1));
    }

    // Under Lanczos's filter, and under the bilinear one.
    TEXUP_PATCH void color(Colors& sharp, Colors& soft) const {
        const Colors lobed = any((across_.fraction > 0) | (down_.fraction > 0))
                                 ? lanczos()
                                 : Places<Colors>(down_.whole * past_.width + across_.whole).four(past_.color);
        Colors a = corner(past_.color, 0, 0), b = corner(past_.color, 1, 0), c = corner(past_.color, 0, 1),
               d = corner(past_.color, 1, 1);
        soft = bilinear(a, b, c, d);
        if (any((across_.whole != across_.before) | (down_.whole != down_.before))) {
            across_.keep_outer(a, b), across_.keep_outer(c, d);
            down_.keep_outer(a, c), down_.keep_outer(b, d);
        }
        sharp =
            without_ringing(lobed, soft, {lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))});
    }

    TEXUP_PATCH Floats blur() const {
        return 2 * (across_.fraction * (1 - across_.fraction) + down_.fraction * (1 - down_.fraction));
    }

private:
    struct Axis {
        Ints whole, before;      // the cell before the point, and the first of the nearest two that exist
        Floats fraction, share;  // how far it is from the former, and the second cell's share

        TEXUP_PATCH Axis(Floats at, int size) {
            at = clamped(at, -0.5F, static_cast<float>(size) - 0.5F);
            whole = floored(at);
            before = held(whole, 0, size > 1 ? size - 2 : 0);
            share = unit_range(at - to_floats(before));
            fraction = at - to_floats(whole);
        }

        // Past the middle of the last cell, that stands for both.
        TEXUP_PATCH void keep_outer(Colors& first, Colors& second) const {
            first = either(whole > before, second, first);
            second = either(whole < before, first, second);
        }

        TEXUP_PATCH Ints phase() const { return to_ints(fraction * float{lanczos_phases} + 0.5F); }
    };

    TEXUP_PATCH Colors corner(const float* grid, int right, int down) const {
        return corners_.four(row_of<Colors>(grid, past_.width, past_.height > 1 ? down : 0) +
                             (past_.width > 1 ? 4 * right : 0));
    }

    TEXUP_PATCH Colors bilinear(const Colors& a, const Colors& b, const Colors& c, const Colors& d) const {
        return mixed(mixed(a, b, across_.share), mixed(c, d, across_.share), down_.share);
    }

    // Six taps, because history is read again in every frame, and any blur adds up.
    TEXUP_PATCH Colors lanczos() const {
        corners_.prefetch(row_of<Colors>(past_.color, past_.width, 3), run_length);
        constexpr int cells = lane_count > 4 ? 2 : 1;
        using Part = float __attribute__((vector_size(16 * cells)));
        const Ints x = across_.whole - 2, y = down_.whole - 2, across = across_.phase(), down = down_.phase();
        const Ints overhangs = (x < 0) | (y < 0) | (x + 6 > past_.width) | (y + 6 > past_.height);
        const Ints starts = overhangs ? Ints{} - 1 : y * past_.width + x;
        Part sums[lane_count];
        Quad bordered[36];
        for (int lane = 0; lane < lane_count; ++lane) {
            const auto* row = reinterpret_cast<const Quad*>(past_.color);
            ptrdiff_t step = past_.width;
            if (starts[lane] < 0) {
                copy_square(past_, x[lane], y[lane], bordered);
                row = bordered, step = 6;
            } else {
                row += starts[lane];
            }
            const auto &by_column = lanczos_table.weights[across[lane]], &by_row = lanczos_table.weights[down[lane]];
            Part line[6 / cells];
            TEXUP_UNROLL for (int i = 0; i < 6; ++i, row += step) {
                asm("" : "+r"(row));  // or the compiler keeps every offset in a register, and runs out
                TEXUP_UNROLL for (ptrdiff_t k = 0; k < 6 / cells; ++k) {
                    Part part;
                    __builtin_memcpy(&part, row + k * cells, sizeof(part));
                    line[k] = i == 0 ? by_row[i][0] * part : line[k] + by_row[i][0] * part;
                }
            }
            const auto* weights = reinterpret_cast<const Part*>(by_column);
            Part sum = weights[0] * line[0];
            TEXUP_UNROLL for (int k = 1; k < 6 / cells; ++k) sum += weights[k] * line[k];
            sums[lane] = sum;
        }
        const auto half = [&](int i) {
            return gathered([&](int lane) { return reinterpret_cast<const Quad*>(sums + lane)[i]; });
        };
        return cells == 1 ? half(0) : half(0) + half(1);
    }

    // The border goes on for ever.
    __attribute__((noinline)) static void copy_square(Past past, int left, int top, Quad* square) {
        for (int i = 0; i < 36; ++i)
            square[i] = reinterpret_cast<const Quad*>(
                past.color)[inside(top + i / 6, past.height) * past.width + inside(left + i % 6, past.width)];
    }

    Past past_;
    Axis across_, down_;
    Places<Colors> corners_;
};

}  // namespace texup::temporal::TEXUP_ISA
