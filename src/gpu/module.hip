// The host's side of the GPU module: devices, buffers and launches.
#include "gpu/module.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "api/texup/export.hpp"
#include "gpu/kernel.hpp"

namespace texup::gpu {
namespace {

void check(hipError_t status, const char* call) {
    if (status != hipSuccess)
        throw std::runtime_error(std::string("the GPU failed to ") + call + ": " + hipGetErrorString(status));
}

// A destructor cannot throw.
void report(hipError_t status) {
    if (status != hipSuccess)
        std::fprintf(stderr, "texup: the GPU failed to release a resource: %s\n", hipGetErrorString(status));
}

// The same bytes in pinned host memory, which copies can use while the host goes on, and on the device.
template <class T>
class Buffer {
public:
    T* host() const { return static_cast<T*>(host_.get()); }
    T* device() const { return static_cast<T*>(device_.get()); }

    void resize(size_t count) {
        bytes_ = count * sizeof(T);
        if (bytes_ <= capacity_) return;
        void* memory = nullptr;
        check(hipHostMalloc(&memory, bytes_, 0), "allocate pinned memory");
        host_ = {memory, [](void* owned) { report(hipHostFree(owned)); }};
        check(hipMalloc(&memory, bytes_), "allocate memory");
        device_ = {memory, [](void* owned) { report(hipFree(owned)); }};
        capacity_ = bytes_;
    }

    void upload(hipStream_t stream) const {
        check(hipMemcpyAsync(device(), host(), bytes_, hipMemcpyHostToDevice, stream), "copy to the device");
    }
    void download(hipStream_t stream) const {
        check(hipMemcpyAsync(host(), device(), bytes_, hipMemcpyDeviceToHost, stream), "copy from the device");
    }

private:
    std::shared_ptr<void> host_, device_;
    size_t bytes_ = 0, capacity_ = 0;
};

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owned<hipEvent_t> new_event() {
    hipEvent_t event = nullptr;
    check(hipEventCreate(&event), "create an event");
    return {event, [](hipEvent_t owned) { report(hipEventDestroy(owned)); }};
}

Owned<hipStream_t> new_stream() {
    hipStream_t stream = nullptr;
    check(hipStreamCreate(&stream), "create a stream");
    return {stream, [](hipStream_t owned) { report(hipStreamDestroy(owned)); }};
}

class Stream {
public:
    explicit Stream(const Model& model) : shape_(model.shape), layer_count_(static_cast<int>(model.layers.size())) {
        std::vector<Four> packed;
        layers_.resize(model.layers.size());
        for (int i = 0; i < layer_count_; ++i) {
            const Layer& layer = model.layers[i];
            const int fours = (layer.outputs + 3) / 4, offset = static_cast<int>(packed.size());
            layers_.host()[i] = {layer.inputs, fours, offset, layer.has_skip, layer.low, layer.high};
            features_ = std::max({features_, layer.inputs, 4 * fours});
            packed.resize(offset + (layer.inputs + 1) * fours);
            for (int o = 0; o < layer.outputs; ++o) {
                const auto row = [&](int k) -> float& { return packed[offset + k * fours + o / 4].at[o % 4]; };
                for (int k = 0; k < layer.inputs; ++k) row(k) = model.weights[layer.offset + o * layer.inputs + k];
                if (layer.has_bias) row(layer.inputs) = model.weights[layer.bias_offset() + o];
            }
        }
        weights_.resize(packed.size());
        std::copy(packed.begin(), packed.end(), weights_.host());
        layers_.upload(stream_.get());
        weights_.upload(stream_.get());
    }

    double operator()(std::span<const Plane* const> source, std::span<Plane> target) {
        hipStream_t stream = stream_.get();
        source_.resize(source.size() * source[0]->size());
        target_.resize(target.size() * target[0].size());
        for (size_t c = 0; c < source.size(); ++c)
            std::copy_n(source[c]->row(0), source[c]->size(), source_.host() + c * source[c]->size());
        source_.upload(stream);
        check(hipEventRecord(start_.get(), stream), "record an event");
        launch({shape_, channels(shape_), halo(shape_), target[0].width() / 2, target[0].height() / 2, source_.device(),
                target_.device(), layers_.device(), layer_count_, weights_.device()});
        check(hipEventRecord(end_.get(), stream), "record an event");
        target_.download(stream);
        check(hipStreamSynchronize(stream), "run the network");
        for (size_t c = 0; c < target.size(); ++c)
            std::copy_n(target_.host() + c * target[c].size(), target[c].size(), target[c].row(0));
        float milliseconds = 0;
        check(hipEventElapsedTime(&milliseconds, start_.get(), end_.get()), "time the network");
        return milliseconds / 1000;
    }

private:
    void launch(const Job& job) const {
        const auto blocks = [&](int patches) { return dim3((job.width * job.height + patches - 1) / patches); };
        if (narrow::fits(shape_)) {
            hipLaunchKernelGGL(narrow::kernel, blocks(narrow::block_patches), dim3(block_threads), 0, stream_.get(),
                               job);
        } else {
            const int groups = general::groups_for(features_);
            hipLaunchKernelGGL(general::kernel, blocks(4 * groups), dim3(block_threads), 0, stream_.get(), job, groups);
        }
        check(hipGetLastError(), "launch the network");
    }

    Shape shape_;
    int layer_count_, features_ = 0;
    Owned<hipStream_t> stream_ = new_stream();
    Owned<hipEvent_t> start_ = new_event(), end_ = new_event();
    Buffer<PackedLayer> layers_;
    Buffer<Four> weights_;
    Buffer<float> source_, target_;
};

std::vector<GpuDevice> devices(std::string& why) {
    int count = 0;
    const hipError_t status = hipGetDeviceCount(&count);
    why = status == hipSuccess ? "it finds none" : hipGetErrorString(status);
    std::vector<GpuDevice> list;
    for (int i = 0; i < count && status == hipSuccess; ++i) {
        hipDeviceProp_t properties;
        int kilohertz = 0;
        check(hipGetDeviceProperties(&properties, i), "describe itself");
        check(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeClockRate, i), "give its clock");
        // NVIDIA's have 128 lanes in a multiprocessor from 8.6 on; earlier ones and AMD's compute units have 64.
        const int lanes =
            std::string(TEXUP_RUNTIME) == "CUDA" && 10 * properties.major + properties.minor >= 86 ? 128 : 64;
        list.push_back(
            {properties.name, properties.totalGlobalMem, 1e3 * kilohertz * properties.multiProcessorCount * lanes});
    }
    return list;
}

GpuStream open(const Model& model) { return Stream(model); }

}  // namespace
}  // namespace texup::gpu

// Not const, or HIP would put a copy on the device.
extern "C" {
TEXUP_EXPORT texup::GpuModule texup_gpu{TEXUP_RUNTIME, texup::gpu::devices, texup::gpu::open};
}
