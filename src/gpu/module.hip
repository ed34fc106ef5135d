// The host's side of the GPU module: devices, buffers and launches.
#include "gpu/module.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "api/texup/export.hpp"
#include "gpu/kernel.hpp"
#ifdef __CUDACC__
#include "gpu/matrix_units.hpp"
#endif

namespace texup::gpu {
namespace {

void check(hipError_t status, const char* call) {
#ifdef __CUDACC__
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion)
        throw std::runtime_error(
            "the GPU module was not built for this card; add its number to TEXUP_CUDA_ARCHITECTURES");
#endif
    if (status != hipSuccess)
        throw std::runtime_error(std::string("the GPU failed to ") + call + ": " + hipGetErrorString(status));
}

// A destructor cannot throw.
void report(hipError_t status) {
    if (status != hipSuccess)
        std::fprintf(stderr, "texup: the GPU failed to release a resource: %s\n", hipGetErrorString(status));
}

// The same bytes on the device and, if `Copied`, in pinned host memory, which copies can use while the host goes on.
template <class T, bool Copied = true>
class Buffer {
public:
    T* host() const { return static_cast<T*>(host_.get()); }
    T* device() const { return static_cast<T*>(device_.get()); }

    void resize(size_t count) {
        bytes_ = count * sizeof(T);
        if (bytes_ <= capacity_) return;
        void* memory = nullptr;
        if (Copied) {
            check(hipHostMalloc(&memory, bytes_, 0), "allocate pinned memory");
            host_ = {memory, [](void* owned) { report(hipHostFree(owned)); }};
        }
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
    Stream(const Model& model, [[maybe_unused]] Products products) : shape_(model.shape) {
        auto* packer = pack;
#ifdef __CUDACC__
        on_matrix_units_ = products == Products::fast;
        if (on_matrix_units_) packer = matrix::pack;
#endif
        std::vector<Four> packed;
        for (const Layer& layer : model.layers) {
            layers_.push_back(packer(model, layer, packed));
            features_ = std::max({features_, layer.features(), layer.outputs});
        }
        weights_.resize(packed.size());
        std::copy(packed.begin(), packed.end(), weights_.host());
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
        const int halo = patch_halo(shape_);
        const Job whole{shape_,
                        channels(shape_),
                        halo,
                        inner_halo(shape_),
                        source[0]->width() - 2 * halo,
                        source[0]->height() - 2 * halo,
                        source_.device(),
                        target_.device(),
                        weights_.device()};
        for (size_t c = 0; c < target.size(); c += whole.channels) {
            Job job = whole;
            job.source += c * source[0]->size();
            job.target += c * target[0].size();
            launch(job);
        }
        if (static_cast<int>(target.size()) > whole.channels) {
            const dim3 blocks((whole.width * whole.height + block_threads - 1) / block_threads);
            hipLaunchKernelGGL(follow, blocks, dim3(block_threads), 0, stream, whole);
        }
        check(hipGetLastError(), "launch the network");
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
    void launch(const Job& job) {
        const int count = job.width * job.height;
        const auto blocks = [&](int patches, int times = 1) { return dim3((count + patches - 1) / patches * times); };
        const dim3 threads(block_threads);
        hipStream_t stream = stream_.get();
        const auto map = [&](int index, int spare) {
            maps_[index].resize(static_cast<size_t>(count) * features_ + 2 * spare);
            return maps_[index].device() + spare;
        };
#ifdef __CUDACC__
        if (on_matrix_units_) {
            if (narrow::fits(shape_)) return matrix::narrow::kernel<<<blocks(block_threads), threads, 0, stream>>>(job);
            float *from = map(0, matrix::spare(job)), *to = map(1, matrix::spare(job));
            matrix::run_layers(job, layers_, from, to, stream);
            return general::finish<<<blocks(block_threads), threads, 0, stream>>>(job, from);
        }
#endif
        if (narrow::fits(shape_)) {
            hipLaunchKernelGGL(narrow::kernel, blocks(narrow::block_patches), threads, 0, stream, job);
            return;
        }
        float *from = map(0, 0), *to = map(1, 0);
        hipLaunchKernelGGL(general::describe, blocks(block_threads), threads, 0, stream, job, layers_[0].rows, from);
        for (const PackedLayer& layer : layers_) {
            const dim3 grid = blocks(general::block_texels, (layer.columns + general::fours - 1) / general::fours);
            hipLaunchKernelGGL(general::run_layer, grid, threads, 0, stream, job, layer, from, to);
            std::swap(from, to);
        }
        hipLaunchKernelGGL(general::finish, blocks(block_threads), threads, 0, stream, job, from);
    }

    Shape shape_;
    int features_ = 8;                               // as much room as a group of fp16 features
    [[maybe_unused]] bool on_matrix_units_ = false;  // only CUDA has them
    Owned<hipStream_t> stream_ = new_stream();
    Owned<hipEvent_t> start_ = new_event(), end_ = new_event();
    std::vector<PackedLayer> layers_;
    Buffer<Four> weights_;
    Buffer<float> source_, target_;
    Buffer<float, false> maps_[2];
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

// HIP's runtime would end the process.
GpuStream open(const Model& model, Products products) {
#ifdef TEXUP_ARCHITECTURES
    hipDeviceProp_t properties;
    check(hipGetDeviceProperties(&properties, 0), "describe itself");
    const std::string whole = properties.gcnArchName, own = whole.substr(0, whole.find(':'));
    if (std::string(" " TEXUP_ARCHITECTURES " ").find(" " + own + " ") == std::string::npos)
        throw std::runtime_error(
            "the GPU module was not built for this card; build it with -DTEXUP_HIP_ARCHITECTURES=" + own);
#endif
    return Stream(model, products);
}

}  // namespace
}  // namespace texup::gpu

// Not const, or HIP would put a copy on the device.
extern "C" {
TEXUP_EXPORT texup::GpuModule texup_gpu{TEXUP_RUNTIME, texup::gpu::devices, texup::gpu::open};
}
