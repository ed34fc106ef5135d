#pragma once

#include <map>
#include <mutex>

#include "gpu/module.hpp"
#include "network/forward.hpp"

namespace texup {

// The first GPU. Threads may share it: each call borrows a stream, so one's copies overlap another's kernel.
class Gpu {
public:
    // Fails, and says whether the module or the device is missing.
    Gpu();

    const GpuModule& module() const { return module_; }
    const std::vector<GpuDevice>& devices() const { return devices_; }

    // As a Runner on the CPU. `model` must outlive this.
    Planes enlarge(const Planes& source, const Planes& hints, const Model& model, Shortcuts shortcuts);

private:
    const GpuModule& module_;
    std::vector<GpuDevice> devices_;
    std::mutex mutex_;
    std::multimap<std::pair<const Model*, Products>, GpuStream> idle_;
};

}  // namespace texup
