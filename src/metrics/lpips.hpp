#pragma once

#include <memory>

#include "base/file.hpp"
#include "image/plane.hpp"
#include "metrics/pair.hpp"
#include "network/safetensors.hpp"

namespace texup {

// LPIPS v0.1 on AlexNet: Zhang et al., "The Unreasonable Effectiveness of Deep Features as a Perceptual Metric".
class Lpips {
public:
    // Below this, the last pooling layer has no output.
    static constexpr int min_side = 31;

    explicit Lpips(const TensorFile& weights);
    static Lpips from_file(const Path& path);

    double distance(const Pair& pair) const;

    // For training, on small RGB planes. Adds weight × the derivative by `test` to `gradient`.
    double distance(const Planes& reference, const Planes& test, float weight, Planes& gradient) const;

private:
    struct Network;
    std::shared_ptr<const Network> network_;
};

}  // namespace texup
