#include "network/model_file.hpp"

namespace texup {

// The build makes these from weights/.
ByteView embedded_sharp();
ByteView embedded_faithful();
ByteView embedded_best2();
ByteView embedded_best4();
ByteView embedded_paper();

std::span<const ShippedModel> shipped_models() {
    static const std::array models{
        ShippedModel{"best",
                     "the best picture; for colour above 2x, and for compressed colour",
                     {embedded_best2(), embedded_best4()}},
        ShippedModel{"sharp", "crisp and quick; for clean colour up to 2x", {embedded_sharp()}},
        ShippedModel{"faithful", "the least error; chosen for normals, data and HDR", {embedded_faithful()}},
        ShippedModel{"paper", "Fujieda and Harada's network, for comparison", {embedded_paper()}}};
    return models;
}

}  // namespace texup
