#pragma once

#include "temporal/grid.hpp"

namespace texup::temporal {

// Steepens edges by an amount from 0 to 1. No pixel leaves the range of its neighbours, so there is no halo.
Grid<Light> sharpened(const Grid<Light>& picture, float amount);

}  // namespace texup::temporal
