#pragma once

#include "network/dispatch.hpp"

namespace texup::temporal {

#if defined(__x86_64__) && defined(__GNUC__)
template <class Work>
__attribute__((target("avx2,fma"), flatten)) void inlined_for_avx2(const Work& work) {
    work();
}
#endif

// Runs work() as AVX2 code where the network's kernels are. The wide code is all inlined into one function, so the
// linker cannot hand any of it to a CPU that lacks it.
template <class Work>
void with_wide_code(const Work& work) {
#if defined(__x86_64__) && defined(__GNUC__)
    static const bool wide = &active_kernels() != supported_kernels().back();
    if (wide) return inlined_for_avx2(work);
#endif
    work();
}

}  // namespace texup::temporal
