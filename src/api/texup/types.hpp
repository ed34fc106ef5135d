#pragma once

namespace texup {

// Of one value: integers stand for 0 to 1.
enum class Depth { u8, u16, f16, f32 };

// What lies beyond the border. `mirror` repeats the border texel, as a GPU's mirrored repeat does.
enum class Edge { mirror, wrap, clamp };

// Bicubic is Catmull-Rom, and Lanczos has three lobes. Nearest is the box filter when it reduces.
enum class Filter { nearest, bilinear, bicubic, lanczos };

// What a texture holds. `pixel` is pixel art or a mask of identifiers, which must get no new colours.
enum class Kind { color, normal, data, pixel };

// Coverage says how much of the colour shows. Data is one more channel.
enum class AlphaUse { coverage, data };

}  // namespace texup
