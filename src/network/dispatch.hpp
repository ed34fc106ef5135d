#pragma once

#include <vector>

#include "network/kernels.hpp"

namespace texup {

// Those that this CPU can run, the fastest first.
std::vector<const Kernels*> supported_kernels();

// The fastest, or those that the environment variable TEXUP_ISA names.
const Kernels& active_kernels();

}  // namespace texup
