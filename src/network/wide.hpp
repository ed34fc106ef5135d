#pragma once

#include "network/dispatch.hpp"

namespace texup {

// Fused multiply-adds are faster, but then a result depends a little on the CPU.
enum class Rounding { exact, fused };

#ifdef __x86_64__
template <class Work>
__attribute__((target("avx2,bmi2"), flatten)) void inlined_for_avx2(const Work& work) {
    work();
}

template <class Work>
__attribute__((target("avx2,bmi2,fma"), flatten)) void inlined_for_fma(const Work& work) {
    work();
}
#endif

// Runs work() as AVX2 code where the network's kernels are. The wide code is all inlined into one function, so the
// linker cannot hand any of it to a CPU that lacks it.
template <Rounding As = Rounding::exact, class Work>
void with_wide_code(const Work& work) {
#ifdef __x86_64__
    static const bool wide = &active_kernels() != supported_kernels().back();
    if constexpr (As == Rounding::fused) {
        if (wide) return inlined_for_fma(work);
    } else {
        if (wide) return inlined_for_avx2(work);
    }
#endif
    work();
}

}  // namespace texup
