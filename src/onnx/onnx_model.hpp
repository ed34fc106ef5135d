#pragma once

#include <mutex>

#include "onnx/module.hpp"

namespace texup {

// Somebody else's upscaler. Its file says little of what it needs, so that is found by trying it.
class OnnxModel {
public:
    OnnxModel(const Path& file, bool on_gpu);

    struct Traits {
        int scale = 1;
        int channels = 3;  // of colour: 1 or 3
        int multiple = 1;  // that a picture's sides must be
        Size least, most;  // the same, if its size is fixed
        int reach = 0;     // past which a texel no longer changes its neighbours' results visibly
    };
    const Traits& traits() const { return traits_; }

    // Of its file, and of those with its weights.
    const std::string& hash() const { return hash_; }

    // For a picture that suits the traits. Threads may share it, and take turns, because each run uses all the cores.
    Planes run(Planes planes) const;

private:
    Planes attempt(Planes planes) const;
    Planes sample(Size size, int seed) const;
    void find_size_and_scale();
    void find_reach();

    std::string name_, hash_;
    OnnxSession session_;
    Traits traits_;
    mutable std::mutex mutex_;
};

}  // namespace texup
