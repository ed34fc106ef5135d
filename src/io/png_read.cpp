#include <png.h>
#include <zlib.h>

#include "base/error.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"
#include "io/palette.hpp"
#include "io/png.hpp"

namespace texup {
namespace {

// Taken raw: libpng would drop profiles that it dislikes, and derive tags that the file does not have.
using namespace std::string_view_literals;
constexpr std::string_view raw_chunks =
    "iCCP\0sRGB\0gAMA\0cHRM\0cICP\0mDCV\0mDCv\0cLLI\0cLLi\0pHYs\0pCAL\0sCAL\0oFFs\0grAb\0alPh\0sTER\0tEXt\0zTXt\0iTXt\0"
    "eXIf\0acTL\0"sv;

struct Decoder {
    png_structp png;
    png_infop info;
    std::istream& source;
    std::vector<PngChunk> later_chunks{};  // that libpng did not read

    explicit Decoder(std::istream& stream)
        : png(png_create_read_struct(
              PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* cause) { fail("damaged PNG: {}", cause); },
              [](png_structp, const char*) {})),
          info(png_create_info_struct(png)),
          source(stream) {
        if (!info) throw std::bad_alloc();
        png_set_read_fn(png, &stream, [](png_structp reader, png_bytep data, size_t size) {
            auto& file = *static_cast<std::istream*>(png_get_io_ptr(reader));
            if (!file.read(reinterpret_cast<char*>(data), static_cast<std::streamsize>(size)))
                fail("the file is cut short");
        });
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, bytes_of(raw_chunks).data(), raw_chunks.size() / 5);
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

    void read_rows(Image& image) {
        if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE && png_get_bit_depth(png, info) >= 8 &&
            png_get_channels(png, info) == image.channels) {
            later_chunks = read_plain_png_rows(source.seekg(-8, std::ios::cur), image);
            return;
        }
        const int passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        for (int pass = 0; pass < passes; ++pass) {
            for (int y = 0; y < image.height; ++y) png_read_row(png, image.row(y), nullptr);
        }
        png_read_end(png, info);
    }

    std::vector<PngChunk> raw() const {
        png_unknown_chunkp chunks = nullptr;
        const int count = png_get_unknown_chunks(png, info, &chunks);
        std::vector<PngChunk> all;
        for (const png_unknown_chunk& chunk : std::span(chunks, count))
            all.push_back({{chunk.name, chunk.name + 4}, {chunk.data, chunk.data + chunk.size}});
        std::ranges::copy_if(later_chunks, std::back_inserter(all), [](const PngChunk& chunk) {
            return raw_chunks.find(chunk.type + '\0') != std::string_view::npos;
        });
        return all;
    }

    std::vector<Rgba> palette() const {
        png_colorp entries = nullptr;
        png_bytep alphas = nullptr;
        int count = 0, alpha_count = 0;
        png_get_PLTE(png, info, &entries, &count);
        png_get_tRNS(png, info, &alphas, &alpha_count, nullptr);
        std::vector<Rgba> colors(count);
        for (int i = 0; i < count; ++i) {
            colors[i] = {entries[i].red, entries[i].green, entries[i].blue, i < alpha_count ? alphas[i] : uint8_t{255}};
        }
        return colors;
    }
};

Document read_texels(Decoder& decoder, const ReadOptions& options) {
    auto [png, info] = std::pair(decoder.png, decoder.info);
    const int width = static_cast<int>(png_get_image_width(png, info)),
              height = static_cast<int>(png_get_image_height(png, info));
    const int type = png_get_color_type(png, info), bits = png_get_bit_depth(png, info);
    const bool has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    if (type == PNG_COLOR_TYPE_PALETTE) {
        Palette palette{decoder.palette(), options.allocate({width, height, 1}), bits};
        png_set_packing(png);
        decoder.read_rows(palette.indices);
        return indexed_document(std::move(palette), has_alpha, options);
    }
    const int colors = (type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    Image image =
        options.allocate({width, height, colors + has_alpha, bits == 16 ? Depth::u16 : Depth::u8, colors, has_alpha});
    png_set_expand(png);
    png_set_swap(png);
    decoder.read_rows(image);
    return Document(std::move(image));
}

// Empty if the chunk is damaged, which viewers pass over too.
Bytes profile_in(ByteView chunk) {
    const size_t start = text_of(chunk).find('\0') + 2;
    if (start < 2 || start > chunk.size()) return {};
    ZeroedBytes profile(size_t{32} << 20);
    uLongf size = profile.size();
    if (uncompress(profile.data(), &size, chunk.data() + start, chunk.size() - start) != Z_OK) return {};
    return {profile.data(), profile.data() + size};
}

Document read_png(std::istream& stream, const ReadOptions& options) {
    Decoder decoder(stream);
    png_read_info(decoder.png, decoder.info);
    Document document = read_texels(decoder, options);
    PngNative native;
    for (const auto& [type, data] : decoder.raw()) {
        if (type == "acTL") fail("animated PNG is not supported");
        if (type == "sTER") fail("a stereo PNG is two pictures, and is not supported");
        if (type == "grAb" || type == "oFFs" || type == "sCAL" || type == "pCAL" || type == "cICP")
            document.own_tags.push_back(type + " chunk");
        if (type == "iCCP") document.icc = profile_in(data);
        if (type == "sRGB") document.parts[0].hints.srgb = true;
        if (type == "eXIf") {
            document.orientation = exif_orientation(data);
        } else {
            native.chunks.push_back({type, data});
        }
    }
    document.parts[0].native = std::move(native);
    return document;
}

}  // namespace

extern const Coder png_coder{read_png, write_png};

}  // namespace texup
