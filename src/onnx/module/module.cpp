#include "onnx/module.hpp"

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <Eigen/Core>
#include <future>
#include <numeric>

#include "api/texup/export.hpp"
#include "base/error.hpp"

namespace texup {
namespace {

// The first that keeps a model's external weights within its folder.
constexpr int least_version = 24;

// It is never freed, because a session may outlive any static object.
Ort::Env& environment(void* api_base) {
    static Ort::Env* const shared = [&] {
        const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(api_base)();
        const OrtApi* api = base->GetApi(least_version);
        if (!api) fail("ONNX Runtime {} is too old; it takes 1.{} or later", base->GetVersionString(), least_version);
        Ort::InitApi(api);
        auto* made = new Ort::Env(ORT_LOGGING_LEVEL_FATAL);
        made->DisableTelemetryEvents();
        return made;
    }();
    return *shared;
}

void ask_for_gpu(Ort::SessionOptions& options) {
    for (const std::string& provider : Ort::GetAvailableProviders()) {
        if (provider == "CUDAExecutionProvider") {
            options.AppendExecutionProvider_CUDA_V2(*Ort::CUDAProviderOptions());
            return;
        }
        if (provider == "DmlExecutionProvider" || provider == "MIGraphXExecutionProvider") {
            options.AppendExecutionProvider(provider);
            return;
        }
    }
    fail("--device gpu: this ONNX Runtime has no GPU provider; install one that has, or leave the option out");
}

bool is_half(ONNXTensorElementDataType type, const char* what) {
    if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT && type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16)
        fail("its {} is neither fp32 nor fp16", what);
    return type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16;
}

class Session {
public:
    Session(Ort::Env& env, const Path& file, const Ort::SessionOptions& options)
        : session_(env, file.c_str(), options) {
        if (session_.GetInputCount() != 1 || session_.GetOutputCount() < 1)
            fail("it takes {} inputs, and an upscaler takes one picture", session_.GetInputCount());
        const Ort::TypeInfo type = session_.GetInputTypeInfo(0);
        if (type.GetONNXType() != ONNX_TYPE_TENSOR) fail("its input is no tensor");
        takes_half_ = is_half(type.GetTensorTypeAndShapeInfo().GetElementType(), "input");
        shape_ = type.GetTensorTypeAndShapeInfo().GetShape();
        if (shape_.size() != 4 || shape_[0] > 1) fail("its input is not one picture, laid out as NCHW");
    }

    int stated(size_t axis) const { return static_cast<int>(std::clamp<int64_t>(shape_[axis], 0, INT32_MAX)); }

    Planes run(const Planes& planes, const std::function<bool()>& should_stop) {
        const std::array<int64_t, 4> shape{1, std::ssize(planes), planes[0].height(), planes[0].width()};
        Ort::Value input = Ort::Value::CreateTensor(
            Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(),
            takes_half_ ? ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
        takes_half_ ? fill<Eigen::half>(input, planes) : fill<float>(input, planes);
        const std::string input_name = session_.GetInputNames()[0], output_name = session_.GetOutputNames()[0];
        const char *from = input_name.c_str(), *to = output_name.c_str();
        Ort::RunOptions options;
        auto running = std::async(std::launch::async, [&] { return session_.Run(options, &from, &input, 1, &to, 1); });
        while (running.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
            if (should_stop()) options.SetTerminate();
        }
        const std::vector<Ort::Value> outputs = running.get();
        if (!outputs[0].IsTensor()) fail("its output is no tensor");
        const auto made = outputs[0].GetTensorTypeAndShapeInfo();
        if (made.GetDimensionsCount() != 4 || made.GetShape()[0] != 1 || made.GetShape()[1] > 4 ||
            made.GetElementCount() == 0)
            fail("its output is not one picture, laid out as NCHW");
        return is_half(made.GetElementType(), "output") ? planes_of<Eigen::half>(outputs[0])
                                                        : planes_of<float>(outputs[0]);
    }

    uint64_t working_bytes() const {
        const Ort::Allocator arena(session_, Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault));
        const auto counts = arena.GetStats().GetKeyValuePairs();
        return std::stoull(counts.at("MaxInUse")) - std::stoull(counts.at("InUse"));
    }

private:
    template <class T>
    static void fill(Ort::Value& tensor, const Planes& planes) {
        T* next = tensor.GetTensorMutableData<T>();
        for (const Plane& plane : planes)
            next = std::ranges::transform(plane.values(), next, [](float value) { return T(value); }).out;
    }

    template <class T>
    static Planes planes_of(const Ort::Value& tensor) {
        const std::vector<int64_t> shape = tensor.GetTensorTypeAndShapeInfo().GetShape();
        Planes planes;
        for (int64_t c = 0; c < shape[1]; ++c) {
            Plane& plane = planes.emplace_back(static_cast<int>(shape[3]), static_cast<int>(shape[2]));
            std::copy_n(tensor.GetTensorData<T>() + c * plane.size(), plane.size(), plane.row(0));
        }
        return planes;
    }

    Ort::Session session_;
    std::vector<int64_t> shape_;
    bool takes_half_;
};

// No library of custom operators is ever registered, so a model can load no code.
OnnxSession open(void* api_base, const Path& file, int threads, bool on_gpu) {
    Ort::Env& env = environment(api_base);
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(threads);
    options.DisableMemPattern();                                 // which would hold a block for each size of tile
    options.AddConfigEntry("session.force_spinning_stop", "1");  // between tiles, the cores have other work
    if (on_gpu) ask_for_gpu(options);
    const auto session = std::make_shared<Session>(env, file, options);
    return {session->stated(1),
            {session->stated(3), session->stated(2)},
            std::bind_front(&Session::run, session),
            [session] { return session->working_bytes(); }};
}

}  // namespace
}  // namespace texup

extern "C" {
TEXUP_EXPORT texup::OnnxModule texup_onnx{texup::open};
}
