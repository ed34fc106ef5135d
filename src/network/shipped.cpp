#include "network/model_file.hpp"

namespace texup {

// The build makes these from weights/.
ByteView embedded_sharp();
ByteView embedded_faithful();
ByteView embedded_paper();

std::span<const ShippedModel> shipped_models() {
    static const std::array models{
        ShippedModel{"sharp", "the crispest picture; the default for colour", {embedded_sharp()}},
        ShippedModel{"faithful", "the least error; chosen for normals, data and HDR", {embedded_faithful()}},
        ShippedModel{"paper", "Fujieda and Harada's network, for comparison", {embedded_paper()}}};
    return models;
}

}  // namespace texup
