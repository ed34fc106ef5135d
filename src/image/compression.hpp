#pragma once

namespace texup {

// What a lossy codec did to an image.
struct Compression {
    float jpeg = 0;              // the mean step of JPEG's quantiser for brightness, of 255
    bool halved_chroma = false;  // by JPEG
    bool blocks = false;         // BC1's colours, which BC2 and BC3 have too: four to each 4×4 texels
    int x = 0, y = 0;            // the top left corner of any one block

    bool any() const { return jpeg > 0 || blocks; }
};

// The step that libjpeg's quality, from 1 to 100, gives.
constexpr float jpeg_step(int quality) {
    constexpr float at_quality_50 = 57.625F;
    const auto percent = static_cast<float>(quality < 50 ? 5000 / quality : 200 - 2 * quality);
    return percent == 0 ? 1 : at_quality_50 * percent / 100;
}

// Most programs keep all the chroma only at high qualities.
constexpr Compression usual_jpeg(int quality) { return {.jpeg = jpeg_step(quality), .halved_chroma = quality < 90}; }

}  // namespace texup
