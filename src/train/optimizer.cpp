// Adam, and SOAP (Vyas et al., 2024), which runs Adam in the eigenbasis of each layer's gradients. Neighbouring texels
// are strongly correlated, and that basis undoes it. A 3×3 layer has a basis for each of its three axes.
#include "train/optimizer.hpp"

#include <Eigen/Eigenvalues>
#include <mutex>

#include "base/parallel.hpp"

namespace texup {
namespace {

using Matrix = Eigen::MatrixXf;
using View = Eigen::Map<Matrix>;
using Gradient = Eigen::Map<const Matrix>;

// The step and the state of one tensor.
struct Update {
    OptimizerState& state;
    std::mutex& mutex;  // for the list of the state's entries
    std::string name;
    int step;

    View remembered(const std::string& what, Eigen::Index rows, Eigen::Index columns) const {
        const std::lock_guard lock(mutex);
        Tensor& tensor = state["optimizer." + name + "." + what];
        tensor.shape = {static_cast<size_t>(columns), static_cast<size_t>(rows)};
        tensor.values.resize(rows * columns);
        return {tensor.values.data(), rows, columns};
    }

    // A running mean, without its bias towards the zero that it starts from.
    Matrix averaged(const std::string& what, const Matrix& value, float decay) const {
        View mean = remembered(what, value.rows(), value.cols());
        mean = decay * mean + (1 - decay) * value;
        return mean / static_cast<float>(1 - std::pow(decay, step));
    }

    // `tensor` has that axis first.
    Matrix basis(size_t axis, const Matrix& tensor) const {
        constexpr int refresh = 10;
        const Matrix mean = averaged("covariance" + std::to_string(axis), tensor * tensor.transpose(), 0.99F);
        View vectors = remembered("basis" + std::to_string(axis), mean.rows(), mean.cols());
        if (step < refresh || step % refresh == 0) vectors = Eigen::SelfAdjointEigenSolver<Matrix>(mean).eigenvectors();
        return vectors;
    }

    Matrix adam(const Gradient& gradient) const {
        return averaged("mean", gradient, 0.9F).array() /
               (averaged("square", gradient.cwiseAbs2(), 0.999F).array().sqrt() + 1e-8F);
    }

    // `axes` are the tensor's sizes, from the one that runs fastest. Each transposition brings the next to the front.
    Matrix soap(const Matrix& gradient, std::span<const int> axes) const {
        std::vector<Matrix> bases;
        Matrix cycled = gradient;
        for (const int size : axes) {
            cycled.resize(size, cycled.size() / size);
            bases.push_back(basis(bases.size(), cycled));
            cycled.transposeInPlace();
        }
        const auto rotated = [&](Matrix tensor, bool back) {
            for (const Matrix& vectors : bases) {
                tensor.resize(vectors.rows(), tensor.size() / vectors.rows());
                tensor = back ? Matrix(tensor.transpose() * vectors.transpose()) : Matrix(tensor.transpose() * vectors);
            }
            return tensor;
        };
        const Matrix spread = averaged("square", rotated(gradient, false).cwiseAbs2(), 0.99F).cwiseSqrt();
        // A centred window sums to zero, so one direction holds rounding noise alone. The floor keeps it still.
        const float floor = 1e-3F * spread.mean() + 1e-20F;
        const Matrix direction = rotated(averaged("mean", gradient, 0.95F), false).array() / (spread.array() + floor);
        return rotated(direction.cwiseMax(-1).cwiseMin(1), true);
    }
};

}  // namespace

void optimize(Network& model, std::span<const float> gradient, Method method, int step, float rate,
              OptimizerState& state) {
    std::mutex mutex;
    parallel_for(static_cast<int>(model.layers.size()), [&](int index) {
        const Layer& layer = model.layers[index];
        const Update update{state, mutex, layer.name + ".weight", step};
        const Gradient slope(&gradient[layer.offset], layer.inputs, layer.outputs);
        const std::vector<int> axes = layer.window > 1
                                          ? std::vector{layer.features(), layer.window * layer.window, layer.outputs}
                                          : std::vector{layer.inputs, layer.outputs};
        // Nine times the inputs move a sum three times as far.
        View(&model.weights[layer.offset], layer.inputs, layer.outputs) -=
            rate / static_cast<float>(layer.window) *
            (method == Method::soap ? update.soap(slope, axes) : update.adam(slope));
        if (!layer.has_bias) return;
        View(&model.weights[layer.bias_offset()], layer.outputs, 1) -=
            rate *
            Update{state, mutex, layer.name + ".bias", step}.adam({&gradient[layer.bias_offset()], layer.outputs, 1});
    });
}

}  // namespace texup
