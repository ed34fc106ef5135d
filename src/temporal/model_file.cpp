#include "network/model_file.hpp"

#include "base/error.hpp"
#include "temporal/learned.hpp"

namespace texup {

// The build makes this from weights/.
ByteView embedded_temporal();

}  // namespace texup

namespace texup::temporal {

BlendModel::BlendModel(int width) {
    if (width < 1 || width > max_width) fail("the width must be from 1 to {}, not {}", max_width, width);
    add({"input", blend_inputs, width, true, false, 0, HUGE_VALF});
    add({"hidden", width, width, true, false, 0, HUGE_VALF});
    add({"output", width, blend_outputs, true, false, -largest_output, largest_output});
}

TensorFile to_tensors(const BlendModel& model) {
    TensorFile file = tensors_of(model, temporal_format);
    file.metadata.insert({{"width", std::to_string(model.layers[0].outputs)}, {"recipe", model.recipe}});
    return file;
}

BlendModel blend_model_from(const TensorFile& file) {
    check_format(file, temporal_format);
    BlendModel model(file.number("width"));
    model.recipe = file.text("recipe");
    read_weights(file, model);
    return model;
}

BlendModel load_blend_model(const Path& path) {
    if (path.empty()) return blend_model_from(parse_tensors(embedded_temporal()));
    return about(path.string(), [&] { return blend_model_from(read_tensors(path)); });
}

}  // namespace texup::temporal
