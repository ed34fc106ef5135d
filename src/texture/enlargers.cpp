#include "texture/enlargers.hpp"
#include "gpu/gpu.hpp"
#include "network/hints.hpp"

namespace texup {

Enlarger filter_enlarger(Filter filter, int scale) {
    return {.scale = scale, .halo = halo(filter), .enlarge = [=](const Tile& tile) {
                Planes planes;
                for (const Plane& plane : tile.planes) planes.push_back(enlarge(plane, filter, scale));
                return planes;
            }};
}

Enlarger network_enlarger(const Treatment& treatment, const Model& model, const Compression& compression, bool is_data,
                          Shortcuts shortcuts) {
    const Shape shape = model.shape;
    const Size fills_a_gpu{std::min(4096, 131072 / shape.width), 64};  // with about 64 MB of features
    const auto run = [=, &model, named = treatment.model, gpu = treatment.gpu,
                      edges = treatment.edges](const Tile& tile) {
        const Planes hints =
            hint_count(shape) > 0 ? hint_planes(compression, is_data, tile.rect, tile.whole, edges) : Planes{};
        return gpu ? gpu->enlarge(tile.planes, hints, model, shortcuts)
                   : named->runner(model, shortcuts)(tile.planes, hints);
    };
    return {.scale = shape.scale,
            .halo = halo(shape),
            .channels = channels(shape) == 1 ? 0 : channels(shape),
            .least_tile = treatment.gpu ? fills_a_gpu : Size{},
            .enlarge = run};
}

}  // namespace texup
