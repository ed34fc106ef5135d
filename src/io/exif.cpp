#include "io/exif.hpp"

#include <libexif/exif-data.h>

namespace texup {

int exif_orientation(ByteView exif) {
    const std::string block =
        std::string(text_of(exif).starts_with(exif_prefix) ? "" : exif_prefix).append(text_of(exif));
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
        exif_data_new_from_data(bytes_of(block).data(), static_cast<unsigned>(block.size())), exif_data_unref);
    const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    const int orientation =
        entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data.get())) : 1;
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Bytes exif_with(int orientation) {
    // A little-endian TIFF header, then one directory with one entry: tag 0x112, one short.
    return {'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, static_cast<uint8_t>(orientation),
            0,   0,   0,  0, 0, 0, 0};
}

}  // namespace texup
