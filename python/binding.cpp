// The library's calls for Python. texup/__init__.py gives them their keywords and their documentation.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <thread>

#include "api/texup/files.hpp"

namespace {

namespace nb = nanobind;
using namespace texup;
using Array = nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig, nb::device::cpu>;
using Path = std::filesystem::path;

TextureView view_of(const Array& array) {
    const bool is_float = array.dtype().code == static_cast<uint8_t>(nb::dlpack::dtype_code::Float);
    const Depth depth = array.itemsize() == 1   ? Depth::u8
                        : array.itemsize() == 4 ? Depth::f32
                        : is_float              ? Depth::f16
                                                : Depth::u16;
    const auto side = [&](size_t axis) { return static_cast<int>(std::min<size_t>(array.shape(axis), INT32_MAX)); };
    return {array.data(), side(1), side(0), side(2), depth};
}

// Runs without the GIL. Python hears of Ctrl-C only on its own thread, so that one asks now and then, between tiles.
template <class Work>
auto released(int threads, Work work) {
    using Clock = std::chrono::steady_clock;
    std::atomic<bool> stop = false;
    Context context;
    context.threads = threads;
    context.stop = &stop;
    context.poll = [&stop, caller = std::this_thread::get_id(), asked = Clock::now()]() mutable {
        if (std::this_thread::get_id() != caller || stop || Clock::now() - asked < std::chrono::milliseconds(50))
            return;
        const nb::gil_scoped_acquire held;
        stop = PyErr_CheckSignals() != 0;
        asked = Clock::now();
    };
    try {
        const nb::gil_scoped_release others_may_run;
        auto result = work(context);
        if (!stop) return result;
    } catch (const std::runtime_error&) {
        if (!stop) throw;
    }
    throw nb::python_error();
}

auto scores_of(const Comparison& all) {
    return std::vector<std::optional<double>>{all.psnr, all.ssim, all.flip, all.lpips, all.angle, all.worst_error};
}

}  // namespace

NB_MODULE(_texup, module) {
    const nb::exception<WrongRequest> wrong(module, "WrongRequest", PyExc_ValueError);
    module.def("upscale", [](const Array& array, const Flags& flags, const std::string& name, int threads) {
        const Texture made =
            released(threads, [&](const Context& context) { return upscaled(view_of(array), flags, name, context); });
        const nb::capsule owner(new Texture(made), [](void* held) noexcept { delete static_cast<Texture*>(held); });
        const auto height = static_cast<size_t>(made.height), width = static_cast<size_t>(made.width);
        return nb::ndarray<nb::numpy>(made.texels.get(), {height, width, array.shape(2)}, owner, {}, array.dtype());
    });
    module.def("upscale_file", [](const Path& input, const Path& output, const Flags& flags, int threads) {
        return released(threads, [&](const Context& context) { return upscale_file(input, output, flags, context); });
    });
    module.def("compare", [](const Array& reference, const Array& test, const Path& lpips, int threads) {
        return scores_of(released(threads, [&](const Context& context) {
            return compare(view_of(reference), view_of(test), lpips.string(), context);
        }));
    });
    module.def("compare_files", [](const Path& reference, const Path& test, const Path& lpips, int threads) {
        return scores_of(released(
            threads, [&](const Context& context) { return compare_files(reference, test, lpips.string(), context); }));
    });
}
