#pragma once

#include "preview/material.hpp"

namespace texup {

struct PreviewRequest {
    std::string model;  // for every map; empty picks the one that suits each
    int side = 512;     // of a panel
    float zoom = 3;     // pixels to an enlarged texel, at the sphere's nearest point
    bool evaluate = false;
};

struct Panel {
    std::string name;
    Image picture;
    double seconds;
    size_t texture_bytes;
    std::optional<double> flip;  // against the originals, when evaluating
};

// One for each filter, one for `faithful` unless a model is named, and one for the network. When evaluating, the maps
// are halved first, and two more panels show the originals, and the network run after the bounce too.
std::vector<Panel> preview(MaterialMaps maps, const PreviewRequest& request);

// The panels in rows, each above its label.
Image contact_sheet(const std::vector<Panel>& panels);

}  // namespace texup
