// Runs the GPU module's own source on the CPU: a block at a time, with a real thread for each of its threads.
// TEXUP_TEST_GPU_FAILS=N makes the Nth call to the runtime fail.
#include <sys/mman.h>

#include <atomic>
#include <barrier>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#define TEXUP_RUNTIME "emulated"
#define TEXUP_ARCHITECTURES "gfx90a gfx1030"
#define __global__ static
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)
#define __syncthreads() block_barrier->arrive_and_wait()
// NOLINTEND(bugprone-reserved-identifier)
#define hipLaunchKernelGGL(kernel, blocks, threads, shared, stream, ...) \
    (static_cast<void>(stream), run_blocks(blocks, threads, [&] { kernel(__VA_ARGS__); }))

namespace {

enum hipError_t { hipSuccess, hipErrorInjected };
enum Constant { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipDeviceAttributeClockRate };
using hipStream_t = int*;
using hipEvent_t = int*;

struct hipDeviceProp_t {
    const char* name = "the CPU, emulating a GPU";
    const char* gcnArchName = std::getenv("TEXUP_TEST_GPU_IS_NEW") ? "gfx1201" : "gfx90a:xnack-";
    size_t totalGlobalMem = size_t{1} << 30;
    int major = 0, minor = 0, multiProcessorCount = 1;
};

struct dim3 {
    int x;
    explicit dim3(int size = 0) : x(size) {}
};

thread_local dim3 threadIdx, blockIdx;
std::barrier<>* block_barrier = nullptr;

hipError_t next_status() {
    static std::atomic<long> calls = 0;
    const char* failing = std::getenv("TEXUP_TEST_GPU_FAILS");
    return failing && ++calls == std::strtol(failing, nullptr, 10) ? hipErrorInjected : hipSuccess;
}

template <class T>
hipError_t give(T* place, T value) {
    *place = value;
    return next_status();
}

// Full of NaN, and ending at a page that cannot be touched, so that a wrong index shows.
hipError_t hipMalloc(void** memory, size_t bytes) {
    constexpr size_t page = 1 << 16;
    const size_t size = (bytes + page - 1) / page * page;
    auto* start = static_cast<char*>(mmap(nullptr, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start, size, PROT_READ | PROT_WRITE);
    std::memset(start, 0xff, size);
    return give<void*>(memory, start + size - bytes);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, Constant, hipStream_t) {
    std::memcpy(to, from, bytes);
    return next_status();
}

hipError_t hipHostMalloc(void** memory, size_t bytes, int) { return hipMalloc(memory, bytes); }
hipError_t hipFree(void*) { return next_status(); }
hipError_t hipHostFree(void*) { return next_status(); }
hipError_t hipStreamCreate(hipStream_t* stream) { return give<hipStream_t>(stream, nullptr); }
hipError_t hipStreamDestroy(hipStream_t) { return next_status(); }
hipError_t hipStreamSynchronize(hipStream_t) { return next_status(); }
hipError_t hipEventCreate(hipEvent_t* event) { return give<hipEvent_t>(event, nullptr); }
hipError_t hipEventDestroy(hipEvent_t) { return next_status(); }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return next_status(); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t, hipEvent_t) { return give(milliseconds, NAN); }
hipError_t hipGetLastError() { return next_status(); }
hipError_t hipGetDeviceCount(int* count) { return give(count, 1); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t*, int) { return next_status(); }
hipError_t hipDeviceGetAttribute(int* value, Constant, int) { return give(value, 0); }
const char* hipGetErrorString(hipError_t) { return "an injected failure"; }

std::mutex one_launch;  // there is one shared memory

template <class Kernel>
void run_blocks(dim3 blocks, dim3 threads, Kernel kernel) {
    const std::lock_guard lock(one_launch);
    std::barrier<> barrier(threads.x);
    block_barrier = &barrier;
    std::vector<std::jthread> workers(threads.x);
    for (int thread = 0; thread < threads.x; ++thread) {
        workers[thread] = std::jthread([&, thread] {
            threadIdx.x = thread;
            for (blockIdx.x = 0; blockIdx.x < blocks.x; ++blockIdx.x) {
                kernel();
                barrier.arrive_and_wait();
            }
        });
    }
}

}  // namespace

#include "gpu/module.hip"
