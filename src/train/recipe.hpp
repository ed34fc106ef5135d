#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "network/model.hpp"

namespace texup {

// How a full-size texture becomes a training input: a kernel; or box and then one compression; or, for the last two,
// any of the kernels and then a codec with settings as mixed as users' are.
enum class Reduction { box, bilinear, bicubic, lanczos, jpeg90, jpeg75, bc1, jpeg, blocks };
constexpr auto names(Reduction) {
    return std::array{"box", "bilinear", "bicubic", "lanczos", "jpeg90", "jpeg75", "bc1", "jpeg", "blocks"};
}

// `psnr` is each crop's PSNR, negated: smooth and rough textures then count alike.
enum class PixelLoss { l1, psnr };
constexpr auto names(PixelLoss) { return std::array{"l1", "psnr"}; }

enum class Method { adam, soap };
constexpr auto names(Method) { return std::array{"adam", "soap"}; }

enum class Schedule { constant, cosine };
constexpr auto names(Schedule) { return std::array{"constant", "cosine"}; }

struct Objective {
    PixelLoss pixel = PixelLoss::psnr;
    float perceptual = 0;  // weight of LPIPS
    float grid = 0;        // weight of the penalty on visible blocks
    float knee = 0;        // if above 0, the LPIPS past which its logarithm counts in place of itself
};

// Everything but the textures that decides what a training run gives.
struct Recipe {
    Shape shape;
    Objective objective;
    std::vector<Reduction> reductions;  // drawn evenly; a repeat raises its share
    Method optimizer = Method::soap;
    Schedule schedule = Schedule::cosine;
    float rate = 3e-3F;
    float gain = 1;  // of the last layer, applied at the end
    int steps = 0;
    int lead = 0;   // of the steps, the first that are for fidelity alone
    int batch = 0;  // crops in a step
    int crop = 0;   // side, in input texels
    uint64_t seed = 1;
    std::string from;  // the model that it starts from, if any
};

enum class Preset { faithful, sharp, best, paper, temporal };
constexpr auto names(Preset) { return std::array{"faithful", "sharp", "best", "paper", "temporal"}; }

// The recipe of the shipped model of that name.
Recipe recipe_of(Preset preset);

// For tuning `start` to a few textures, with the objective that it was trained on.
Recipe recipe_to_fit(const Model& start);

std::string to_json(const Recipe& recipe);

}  // namespace texup
