#include "network/model_file.hpp"

#include <charconv>

#include "base/names.hpp"

namespace texup {
namespace {

constexpr int format_version = 1;

int number(const TensorFile& file, const std::string& key) {
    const std::string& text = file.text(key);
    int value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc{} || end != text.data() + text.size()) fail("its '{}' is not a whole number", key);
    return value;
}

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

TensorFile to_tensors(const Model& model) {
    TensorFile file;
    file.metadata = {{"format", "texup"},
                     {"version", std::to_string(format_version)},
                     {"form", name_of(model.shape.form)},
                     {"window", std::to_string(model.shape.window)},
                     {"width", std::to_string(model.shape.width)},
                     {"blocks", std::to_string(model.shape.blocks)},
                     {"base", name_of(model.shape.base)},
                     {"recipe", model.recipe}};
    for_each_tensor(model,
                    [&](const std::string& name, const std::vector<size_t>& shape, std::span<const float> weights) {
                        file.tensors[name] = {shape, {weights.begin(), weights.end()}};
                    });
    return file;
}

Model model_from(const TensorFile& file) {
    if (!file.metadata.contains("format") || file.text("format") != "texup")
        fail("a safetensors file, but not a texup model");
    if (const int version = number(file, "version"); version != format_version) {
        fail("model format version {} is unknown to this texup, which reads version {}", version, format_version);
    }
    Model model({from_name<Form>(file.text("form")), number(file, "window"), number(file, "width"),
                 number(file, "blocks"), from_name<Base>(file.text("base"))});
    model.recipe = file.text("recipe");
    for_each_tensor(model, [&](const std::string& name, const std::vector<size_t>& shape, std::span<float> weights) {
        std::ranges::copy(file.values(name, shape), weights.begin());
    });
    return model;
}

Model load_model(const std::string& name_or_path) {
    for (const ShippedModel& shipped : shipped_models()) {
        if (shipped.name == name_or_path) return model_from(parse_tensors(shipped.bytes));
    }
    if (const Path path = name_or_path; !path.has_extension() && !path.has_parent_path() && !exists(path)) {
        fail<UsageError>("{}: no such model; 'texup models' lists them", name_or_path);
    }
    return about(name_or_path, [&] { return model_from(read_tensors(name_or_path)); });
}

}  // namespace texup
