#include "temporal/learned.hpp"

namespace texup::temporal {
namespace {

constexpr float least_doubt = 0.004F, least_broad = 0.001F, largest_share = 1.5F;
// The last three need no squashing into -1 to 1.
constexpr int first_plain_input = BlendModel::inputs - 3;

using Lanes = Eigen::Array<float, run_length, 1>;

// exp(4 asinh(x / 2)): as wide a range as an exponential, for one square root.
float positive(float x) {
    const float root = 0.5F * (x + std::sqrt(x * x + 4)), square = root * root;
    return square * square;
}

float squashed(float x) { return x / (1 + std::abs(x)); }

// Each of four colours' brightness.
EIGEN_ALWAYS_INLINE Eigen::Array4f brightnesses(const Light& a, const Light& b, const Light& c, const Light& d) {
    Eigen::Matrix4f rows;
    rows << a.matrix(), b.matrix(), c.matrix(), d.matrix();
    rows.transposeInPlace();
    return 0.25F * (rows.col(0) + rows.col(2) + rows.col(3)) + 0.5F * rows.col(1);
}

EIGEN_ALWAYS_INLINE void describe(const Pixel& pixel, float* input) {
    const auto put = [&input](float value) {
        *input = value;
        input += run_length;
    };
    const Cues& cues = *pixel.cues;
    const float unit = per_unit(pixel), wide_unit = 4 / pixel.wide[2];
    const Light past = pixel.past - pixel.sharp, near = pixel.near_predicted - pixel.near;
    const Eigen::Array4f first =
        unit * brightnesses(past, pixel.soft_predicted - pixel.soft, near, pixel.past - pixel.soft_predicted);
    const Eigen::Array4f second = unit * brightnesses(pixel.past - pixel.soft_past, past.abs(), near.abs(), cues.drift);
    const Eigen::Array4f third =
        unit * brightnesses(pixel.near - pixel.sharp, pixel.soft - pixel.sharp,
                            pixel.past - cues.seen.clamp(pixel.past), (cues.allowed.high - cues.allowed.low) / 16);
    for (const float value : first) put(value);
    for (const float value : second) put(value);
    put(pixel.state[0] / 8);
    for (const float value : pixel.state) put(value);
    for (const float value : third) put(value);
    put(unit * pixel.excess);
    put(unit * cues.error);
    put(unit * cues.usual_error);
    put(unit * 2 * cues.usual_drift);
    put(unit / 4 * cues.predicted_contrast);
    put(unit / 2 * cues.ridge);
    put(unit / 4 * pixel.wide[2]);
    put(wide_unit * 4 * std::abs(pixel.wide[0]));
    put(wide_unit * pixel.wide[1]);
    put(unit * 0.05F * pixel.soft.head<3>().abs().sum());
    put(pixel.slip * 2);
    put(pixel.speed * 4);
    put(pixel.uncovered + pixel.wide[3]);
    put(unit / 4 * cues.contrast);
    put(pixel.distance);
    put(pixel.across * 2);
    put(pixel.blur);
}

}  // namespace

Mixer::Mixer(const BlendModel& model) : model_(&model), values_(layer_values(model, run_length)) {}

void Mixer::run(std::span<const Pixel> pixels, const Gatherer& gatherer) {
    with_wide_code<Rounding::fused>([&] {
        float* inputs = values_[0].data();
        std::array<float, run_length> nearness{};
        for (int i = 0; i < std::ssize(pixels); ++i) {
            describe(pixels[i], inputs + i);
            nearness[i] = closeness(pixels[i]);
        }
        for (int i = 0; i < first_plain_input * run_length; ++i) inputs[i] = squashed(inputs[i]);
        std::fill_n(inputs + (BlendModel::inputs - 2) * run_length, run_length, gatherer.zoom().x() - 2);
        std::fill_n(inputs + (BlendModel::inputs - 1) * run_length, run_length, gatherer.jittered() ? 0 : 1);
        run_layers(*model_, active_kernels(), values_, run_length);

        const float* __restrict raw = values_.back().data();
        float* __restrict shaped = shaped_.data();
        for (int i = 0; i < run_length; ++i) {
            shaped[i] = least_doubt + 0.1F * positive(raw[i]);
            shaped[run_length + i] = nearness[i] * positive(0.5F * raw[run_length + i]);
            shaped[2 * run_length + i] = least_broad + 0.05F * positive(raw[2 * run_length + i]);
            shaped[3 * run_length + i] = squashed(0.03F * positive(raw[3 * run_length + i]));
        }
        for (int i = 4 * run_length; i < BlendModel::outputs * run_length; ++i)
            shaped[i] = largest_share * squashed(raw[i]);
    });
}

Mixer::Outputs Mixer::slopes() const {
    const Eigen::Map<const Outputs> raw(values_.back().data());
    const auto growth = [&](int column, float scale) -> Lanes {
        return 4 * scale / ((scale * raw.col(column)).square() + 4).sqrt();
    };
    Outputs slopes;
    slopes.col(0) = (shaped_.col(0) - least_doubt) * growth(0, 1);
    slopes.col(1) = shaped_.col(1) * growth(1, 0.5F);
    slopes.col(2) = (shaped_.col(2) - least_broad) * growth(2, 1);
    slopes.col(3) = shaped_.col(3) * (1 - shaped_.col(3)) * growth(3, 1);
    slopes.rightCols<8>() = largest_share / (1 + raw.rightCols<8>().abs()).square();
    return (raw.abs() < BlendModel::largest_output).select(slopes, 0);
}

}  // namespace texup::temporal
