#pragma once

#include <functional>

#include "base/file.hpp"
#include "image/plane.hpp"

// What the ONNX module offers. It alone knows ONNX Runtime's headers. Each function throws if the runtime fails.
namespace texup {

struct OnnxSession {
    // What the model states of its input, or 0 where that is free.
    int channels = 0;
    Size size;

    // Runs one picture. It ends early, with a failure, once `should_stop` says so.
    std::function<Planes(const Planes&, const std::function<bool()>& should_stop)> run;

    // The most that the runs so far have held at once, beside the weights.
    std::function<uint64_t()> working_bytes;
};

struct OnnxModule {
    // `api_base` is the runtime's OrtGetApiBase.
    OnnxSession (*open)(void* api_base, const Path& file, int threads, bool on_gpu);
};

}  // namespace texup
