#include "network/dispatch.hpp"

#include <cstdlib>
#include <string>

#include "base/error.hpp"

namespace texup {

namespace portable {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace avx512 {
extern const Kernels kernels;
}

std::vector<const Kernels*> supported_kernels() {
    std::vector<const Kernels*> list;
#ifdef TEXUP_X86
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512vnni"))
            list.push_back(&avx512::kernels);
        list.push_back(&avx2::kernels);
    }
#endif
    list.push_back(&portable::kernels);
    return list;
}

const Kernels& active_kernels() {
    static const Kernels* const chosen = [] {
        const char* variable = std::getenv("TEXUP_ISA");
        const std::string wanted = variable ? variable : "";
        std::string offered;
        for (const Kernels* kernels : supported_kernels()) {
            if (wanted.empty() || wanted == kernels->name) return kernels;
            offered += fmt::format(" {}", kernels->name);
        }
        fail<UsageError>("TEXUP_ISA is '{}', but this CPU runs only:{}", wanted, offered);
    }();
    return *chosen;
}

}  // namespace texup
