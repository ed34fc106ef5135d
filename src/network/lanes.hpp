#pragma once

// Vectors as wide as the instruction set that the including file is compiled for, under its name. See kernels.cpp.
namespace texup::TEXUP_ISA {

#if defined(__AVX512F__)
constexpr int lane_count = 16;
#elif defined(__AVX2__)
constexpr int lane_count = 8;
#else
constexpr int lane_count = 4;
#endif

using Floats = float __attribute__((vector_size(4 * lane_count)));
using Ints = int __attribute__((vector_size(4 * lane_count)));

inline Floats every(float value) { return value - Floats{}; }
#if defined(__AVX2__) && !defined(__AVX512F__)
// Beside a constant, GCC makes a comparison and a blend of the plain form.
inline Floats lesser(Floats a, Floats b) { return __builtin_ia32_minps256(a, b); }
inline Floats greater(Floats a, Floats b) { return __builtin_ia32_maxps256(a, b); }
#else
inline Floats lesser(Floats a, Floats b) { return a < b ? a : b; }
inline Floats greater(Floats a, Floats b) { return a > b ? a : b; }
#endif
inline Floats clamped(Floats value, float low, float high) { return lesser(greater(value, every(low)), every(high)); }

// Adding and taking away 1.5 × 2²³ rounds to the nearest.
inline Floats rounded(Floats value) { return (value + 12582912.0F) - 12582912.0F; }

inline Ints to_ints(Floats value) { return __builtin_convertvector(value, Ints); }
inline Floats to_floats(Ints value) { return __builtin_convertvector(value, Floats); }

inline Ints floored(Floats value) { return to_ints(value) + (to_floats(to_ints(value)) > value); }
inline Floats magnitude(Floats value) { return Floats(Ints(value) & 0x7fffffff); }

inline Floats root(Floats value) {
    for (int lane = 0; lane < lane_count; ++lane) value[lane] = __builtin_sqrtf(value[lane]);
    return value;
}

// Lane i is lane lanes[i] of `values`.
inline Floats picked(Floats values, Ints lanes) {
#ifdef __clang__
    Floats result;
    for (int lane = 0; lane < lane_count; ++lane) result[lane] = values[lanes[lane]];
    return result;
#else
    return __builtin_shuffle(values, lanes);
#endif
}

inline Floats load(const float* from) {
    Floats values;
    __builtin_memcpy(&values, from, sizeof(values));
    return values;
}
inline void store(Floats values, float* to) { __builtin_memcpy(to, &values, sizeof(values)); }

inline bool any(Ints mask) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    return __builtin_ia32_movmskps256(Floats(mask)) != 0;
#else
    int all = 0;
    for (int lane = 0; lane < lane_count; ++lane) all |= mask[lane];
    return all != 0;
#endif
}

}  // namespace texup::TEXUP_ISA
