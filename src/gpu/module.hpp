#pragma once

#include <functional>
#include <memory>

#include "image/plane.hpp"
#include "network/model.hpp"

// What the GPU module offers. Each function throws if a call to the runtime fails.
namespace texup {

// Does what a GroupEnlarger does, and returns the kernel's own seconds. It has a stream and buffers of its own, and
// serves one thread at a time.
using GpuStream = std::function<double(std::span<const Plane* const> source, std::span<Plane> target)>;

struct GpuDevice {
    std::string name;
    size_t bytes;
    double peak;  // fp32 multiply-adds a second, from its clock and units
};

struct GpuModule {
    const char* runtime;

    // Empty if there are none, with the runtime's reason in `why`.
    std::vector<GpuDevice> (*devices)(std::string& why);

    // On the first device.
    GpuStream (*open)(const Model& model, Products products);
};

}  // namespace texup
