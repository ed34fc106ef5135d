#pragma once

#include "pipeline/enlarger.hpp"
#include "texture/treatment.hpp"

namespace texup {

Enlarger filter_enlarger(Filter filter, int scale);

// One of the treatment's model's sets of weights, on its device. A deep model is told of `compression`, and whether its
// planes are data.
Enlarger network_enlarger(const Treatment& treatment, const Model& model, const Compression& compression, bool is_data,
                          Shortcuts shortcuts);

}  // namespace texup
