#include "network/model_file.hpp"

#include "base/names.hpp"

namespace texup {
namespace {

// Calls visit(name, shape, weights) for each tensor of the model.
template <class AnyModel, class Visit>
void for_each_tensor(AnyModel& model, Visit visit) {
    for (const Layer& layer : model.layers) {
        const size_t outputs = layer.outputs, inputs = layer.inputs;
        const std::span weights(model.weights);
        visit(layer.name + ".weight", std::vector{outputs, inputs}, weights.subspan(layer.offset, outputs * inputs));
        if (layer.has_bias)
            visit(layer.name + ".bias", std::vector{outputs}, weights.subspan(layer.bias_offset(), outputs));
    }
}

}  // namespace

TensorFile tensors_of(const Network& network, const ModelFormat& format) {
    TensorFile file;
    file.metadata = {{"format", format.name}, {"version", std::to_string(format.version)}};
    for_each_tensor(network,
                    [&](const std::string& name, const std::vector<size_t>& shape, std::span<const float> weights) {
                        file.tensors[name] = {shape, {weights.begin(), weights.end()}};
                    });
    return file;
}

void check_format(const TensorFile& file, const ModelFormat& format) {
    const std::string found = file.metadata.contains("format") ? file.text("format") : "";
    if (found != texture_format.name && found != temporal_format.name)
        fail("a safetensors file, but not a texup model; convert another upscaler's to ONNX");
    if (found != format.name)
        fail("this model is for {}", found == texture_format.name ? "textures, not for frames" : "'texup temporal'");
    if (const int version = file.number("version"); version < 1 || version > format.version) {
        fail("model format version {} is unknown to this texup, which reads up to version {}", version, format.version);
    }
}

void read_weights(const TensorFile& file, Network& network) {
    for_each_tensor(network, [&](const std::string& name, const std::vector<size_t>& shape, std::span<float> weights) {
        std::ranges::copy(file.values(name, shape), weights.begin());
    });
}

TensorFile to_tensors(const Model& model) {
    TensorFile file = tensors_of(model, texture_format);
    file.metadata.insert({{"form", name_of(model.shape.form)},
                          {"window", std::to_string(model.shape.window)},
                          {"width", std::to_string(model.shape.width)},
                          {"blocks", std::to_string(model.shape.blocks)},
                          {"base", name_of(model.shape.base)},
                          {"scale", std::to_string(model.shape.scale)},
                          {"recipe", model.recipe}});
    return file;
}

Model model_from(const TensorFile& file) {
    check_format(file, texture_format);
    Model model({from_name<Form>(file.text("form")), file.number("window"), file.number("width"), file.number("blocks"),
                 from_name<Base>(file.text("base")), file.number("version") == 1 ? 2 : file.number("scale")});
    model.recipe = file.text("recipe");
    read_weights(file, model);
    return model;
}

bool is_onnx(const Path& name) { return lower_case(name.extension().string()) == ".onnx"; }

std::vector<Model> load_models(const std::string& name_or_path) {
    for (const ShippedModel& shipped : shipped_models()) {
        if (shipped.name != name_or_path) continue;
        std::vector<Model> models;
        for (const ByteView file : shipped.files) models.push_back(model_from(parse_tensors(file)));
        return models;
    }
    if (const Path path = name_or_path; !path.has_extension() && !path.has_parent_path() && !exists(path)) {
        std::vector<std::string> known(shipped_models().size());
        std::ranges::transform(shipped_models(), known.begin(), &ShippedModel::name);
        fail<UsageError>("{}: no such model{}; 'texup models' lists them", name_or_path,
                         did_you_mean(name_or_path, known));
    }
    if (is_onnx(name_or_path)) fail("{}: an ONNX model serves upscale and evaluate alone", name_or_path);
    const std::string extension = lower_case(Path(name_or_path).extension().string());
    if (extension == ".pth" || extension == ".pt" || extension == ".ckpt")
        fail(
            "{}: a PyTorch file can run code, so it is not opened; convert it with chaiNNer's Convert To ONNX, and "
            "give the .onnx",
            name_or_path);
    return {about(name_or_path, [&] { return model_from(read_tensors(name_or_path)); })};
}

Model load_model(const std::string& name_or_path, int scale) {
    const std::vector<Model> models = load_models(name_or_path);
    const auto found = std::ranges::find(models, scale, [](const Model& model) { return model.shape.scale; });
    return found == models.end() ? models[0] : *found;
}

}  // namespace texup
