// Adam, and SOAP (Vyas et al., 2024), which runs Adam in the eigenbasis of each layer's gradients. Neighbouring texels
// are strongly correlated, and that basis undoes it.
#include "train/optimizer.hpp"

#include <Eigen/Eigenvalues>

namespace texup {
namespace {

using Matrix = Eigen::MatrixXf;
using View = Eigen::Map<Matrix>;
using Gradient = Eigen::Map<const Matrix>;

// The step and the state of one tensor.
struct Update {
    OptimizerState& state;
    std::string name;
    int step;

    View remembered(const char* what, Eigen::Index rows, Eigen::Index columns) const {
        Tensor& tensor = state["optimizer." + name + "." + what];
        tensor.shape = {static_cast<size_t>(columns), static_cast<size_t>(rows)};
        tensor.values.resize(rows * columns);
        return {tensor.values.data(), rows, columns};
    }

    // A running mean, without its bias towards the zero that it starts from.
    Matrix averaged(const char* what, const Matrix& value, float decay) const {
        View mean = remembered(what, value.rows(), value.cols());
        mean = decay * mean + (1 - decay) * value;
        return mean / static_cast<float>(1 - std::pow(decay, step));
    }

    Matrix basis(const char* what, const char* average, const Matrix& covariance) const {
        constexpr int refresh = 10;
        const Matrix mean = averaged(average, covariance, 0.99F);
        View vectors = remembered(what, mean.rows(), mean.cols());
        if (step < refresh || step % refresh == 0) vectors = Eigen::SelfAdjointEigenSolver<Matrix>(mean).eigenvectors();
        return vectors;
    }

    Matrix adam(const Gradient& gradient) const {
        return averaged("mean", gradient, 0.9F).array() /
               (averaged("square", gradient.cwiseAbs2(), 0.999F).array().sqrt() + 1e-8F);
    }

    Matrix soap(const Matrix& gradient) const {
        const Matrix left = basis("left", "rows", gradient * gradient.transpose());
        const Matrix right = basis("right", "columns", gradient.transpose() * gradient);
        const auto rotated = [&](const Matrix& matrix) -> Matrix { return left.transpose() * matrix * right; };
        const Matrix spread = averaged("square", rotated(gradient).cwiseAbs2(), 0.99F).cwiseSqrt();
        // A centred window sums to zero, so one direction holds rounding noise alone. The floor keeps it still.
        const float floor = 1e-3F * spread.mean() + 1e-20F;
        const Matrix direction = rotated(averaged("mean", gradient, 0.95F)).array() / (spread.array() + floor);
        return left * direction.cwiseMax(-1).cwiseMin(1) * right.transpose();
    }
};

}  // namespace

void optimize(Network& model, std::span<const float> gradient, Method method, int step, float rate,
              OptimizerState& state) {
    for (const Layer& layer : model.layers) {
        const Update update{state, layer.name + ".weight", step};
        const Gradient slope(&gradient[layer.offset], layer.inputs, layer.outputs);
        View(&model.weights[layer.offset], layer.inputs, layer.outputs) -=
            rate * (method == Method::soap ? update.soap(slope) : update.adam(slope));
        if (!layer.has_bias) continue;
        View(&model.weights[layer.bias_offset()], layer.outputs, 1) -=
            rate * Update{state, layer.name + ".bias", step}.adam({&gradient[layer.bias_offset()], layer.outputs, 1});
    }
}

}  // namespace texup
