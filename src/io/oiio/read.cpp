#include <OpenImageIO/filesystem.h>

#include "base/names.hpp"
#include "io/bytes.hpp"
#include "io/headers.hpp"
#include "io/oiio/module.hpp"
#include "io/palette.hpp"

namespace texup {
namespace {

using OIIO::ImageSpec;

// The layer's colour channels, by name; empty if it has none.
std::vector<int> colors_in(const ImageSpec& spec, const std::string& layer) {
    const auto find = [&](std::initializer_list<const char*> names) {
        std::vector<int> found;
        for (const char* name : names) {
            const auto at = std::ranges::find(spec.channelnames, lower_case(layer + name), lower_case);
            if (at == spec.channelnames.end()) return std::vector<int>{};
            found.push_back(static_cast<int>(at - spec.channelnames.begin()));
        }
        return found;
    };
    for (std::vector<int> colors :
         {find({"R", "G", "B"}), find({"red", "green", "blue"}), find({"X", "Y", "Z"}), find({"Y"})}) {
        if (colors.empty()) continue;
        for (const std::vector<int>& alpha : {find({"A"}), find({"alpha"})})
            colors.insert(colors.end(), alpha.begin(), alpha.end());
        return colors;
    }
    return {};
}

// Sets what the channels mean, and returns them in the image's order.
std::vector<int> arrange_channels(const ImageSpec& spec, Format format, Layout& layout) {
    std::vector<int> order;
    if (is_exr(format)) {
        order = colors_in(spec, "");
        for (const bool beauty_only : {true, false}) {
            for (const std::string& name : spec.channelnames) {
                const std::string layer = name.substr(0, name.rfind('.') + 1);
                if (order.empty() && (!beauty_only || layer.ends_with("Combined."))) order = colors_in(spec, layer);
            }
        }
        layout.colors = order.size() >= 3 ? 3 : 1;
        layout.has_alpha = order.size() == 2 || order.size() == 4;
    } else {
        // The GIF reader names a fifth channel as its alpha.
        const bool unnamed = spec.alpha_channel < 0 || spec.alpha_channel >= spec.nchannels;
        layout.has_alpha = spec.alpha_channel == layout.colors || (unnamed && layout.channels == layout.colors + 1);
    }
    for (int c = 0; c < spec.nchannels; ++c) {
        if (std::ranges::count(order, c) == 0) order.push_back(c);
    }
    const bool associated = is_exr(format) || (is_tiff(format) && spec.alpha_channel >= 0 &&
                                               spec.get_int_attribute("tiff:UnassociatedAlpha") == 0 &&
                                               spec.get_int_attribute("oiio:UnassociatedAlpha") == 0);
    layout.premultiplied = layout.has_alpha && associated;
    return order;
}

Depth depth_of(const ImageSpec& spec) {
    for (const Depth depth : {Depth::u8, Depth::u16, Depth::f16}) {
        if (spec.format == type_of(depth)) return depth;
    }
    return Depth::f32;
}

// By its name, or because the header lists its layer.
bool is_cryptomatte(const ImageSpec& spec, const std::string& channel) {
    return lower_case(channel).find("crypto") != std::string::npos ||
           std::ranges::any_of(spec.extra_attribs, [&](const OIIO::ParamValue& entry) {
               const std::string& key = entry.name().string();
               const std::string layer =
                   key.starts_with("cryptomatte/") && key.ends_with("/name") ? entry.get_string() : "";
               return !layer.empty() && channel.starts_with(layer) &&
                      channel.find_first_of("0123456789", layer.size()) == layer.size();
           });
}

template <class Change>
void change_colors(Image& image, Change change) {
    for (int y = 0; y < image.height; ++y) {
        Planes row = load(image, {0, y, image.width, 1});
        for (int c = 0; c < image.colors; ++c) {
            for (float& value : row[c].values()) value = change(value, c);
        }
        store(row, image, 0, y);
    }
}

void apply_page(TiffPage page, Part& part, Document& document) {
    auto& native = std::any_cast<OiioNative&>(part.native);
    // OpenImageIO turns only 8-bit values round.
    if (page.white_is_zero && part.image.depth != Depth::u8) {
        native.exact.clear();
        for (Image& mip : part.mips) change_colors(mip, [](float value, int) { return 1 - value; });
        change_colors(part.image, [](float value, int) { return 1 - value; });
    }
    if (page.no_data && std::isfinite(*page.no_data)) {
        // By way of the file's own type, as the texels came.
        const OIIO::TypeDesc type = native.spec.format;
        const double top =
            type.is_floating_point() ? 1 : std::ldexp(1.0, static_cast<int>(8 * type.size()) - type.is_signed()) - 1;
        const float near = static_cast<float>(*page.no_data / top);
        std::array<uint8_t, 8> stored{};
        Image texel(Layout{1, 1, 1, part.image.depth});
        OIIO::convert_pixel_values(OIIO::TypeFloat, &near, type, stored.data());
        OIIO::convert_pixel_values(type, stored.data(), type_of(texel.depth), texel.row(0));
        part.hints.no_data = load(texel, texel.whole())[0][0];
    }
    if (!page.geo_tags.empty()) document.own_tags = {"GeoTIFF tags"};
    native.geo_tags = std::move(page.geo_tags);
}

class Reader {
public:
    Reader(ByteView file, const ReadOptions& options)
        : format_(options.format), options_(options), proxy_(const_cast<uint8_t*>(file.data()), file.size()) {
        ImageSpec config, first;
        config.attribute("oiio:UnassociatedAlpha", 1);
        if (!format_->is_guest) {
            input_ = OIIO::ImageInput::create(format_->plugin);
            check(input_ && input_->set_ioproxy(&proxy_) && input_->open(lower_case(format_->name), first, config));
            return;
        }
        // Most of these readers take nothing but a file.
        const Path extension = format_->plugin.empty() ? Path(options.name).extension() : Path(format_->extensions[0]);
        const Path copy = scratch_.emplace().path() /
                          ("input" + (format_named_by("*" + extension.string()) ? extension : "").string());
        write_file(copy, file, Existing::keep);
        input_ = OIIO::ImageInput::open(copy.string(), &config);
        check(input_ != nullptr);
        if (has(1, 0) || std::string_view(input_->format_name()) == "FFmpeg movie")
            fail("an animation, or several pictures in one file, is no texture");
    }

    bool has(int index, int level) {
        const bool found = input_->seek_subimage(index, level);
        input_->geterror();  // looking past the last one leaves a message
        return found;
    }

    Part read_part(int index) {
        OiioNative native{input_->spec(index, 0), {}};
        const ImageSpec& spec = native.spec;
        if (spec.deep) fail("deep {} is no 2D texture", format_->name);
        if (spec.depth > 1) fail("a volume {} is no 2D texture", format_->name);
        Layout layout{spec.width, spec.height, spec.nchannels, depth_of(spec)};
        native.order = arrange_channels(spec, format_, layout);
        Part part;
        part.image = read_level(index, 0, layout, native.order);
        if (std::ranges::any_of(native.order, [&](int c) { return is_wider_than_float(spec.channelformat(c)); })) {
            native.exact.resize(spec.image_bytes(true));
            check(input_->read_image(index, 0, 0, spec.nchannels, OIIO::TypeUnknown, native.exact.data()));
        }
        for (int level = 1; format_->plugin != "psd" && has(index, level); ++level) {
            part.mips.push_back(
                read_level(index, level, layout.resized(input_->spec().width, input_->spec().height), native.order));
        }
        for (int c = 0; c < spec.nchannels && is_exr(format_); ++c) {
            const int stored = native.order[c];
            if (is_cryptomatte(spec, spec.channelnames[stored]) || spec.channelformat(stored) == OIIO::TypeUInt32)
                part.hints.labels.push_back(c);
        }
        // Its six faces lie one below another, and each repeats its neighbours' edges.
        if (is_exr(format_) && spec.get_string_attribute("textureformat") == "CubeFace Environment" &&
            spec.height == 6 * spec.width)
            part.hints.cells = Size{spec.width, spec.width};
        part.hints.alpha_is_data = layout.has_alpha && is_tiff(format_) && spec.alpha_channel < 0;
        part.hints.lossy = spec.get_string_attribute("compression") == "jpeg";
        part.native = std::move(native);
        return part;
    }

private:
    // A cut file may read as a success, and leave only a message.
    void check(bool succeeded) const {
        const std::string message = input_ ? input_->geterror() : OIIO::geterror();
        if (succeeded && message.empty()) return;
        // A message about a copy would name it.
        fail("damaged or unsupported {}: {}", format_->name,
             message.empty() || scratch_ ? "it cannot be decoded" : first_line(message));
    }

    Image read_level(int index, int level, const Layout& layout, const std::vector<int>& order) {
        Image image = options_.allocate(layout);
        check(input_->read_image(index, level, 0, layout.channels, type_of(layout.depth), image.row(0)));
        if (!std::ranges::is_sorted(order)) image.bytes = with_channels(image, order).bytes;
        return image;
    }

    Format format_;
    const ReadOptions& options_;
    OIIO::Filesystem::IOMemReader proxy_;
    std::optional<ScratchFolder> scratch_;
    std::unique_ptr<OIIO::ImageInput> input_;
};

void read_tags(const ImageSpec& spec, Document& document) {
    if (const OIIO::ParamValue* icc = spec.find_attribute("ICCProfile")) {
        append(document.icc, {static_cast<const uint8_t*>(icc->data()), static_cast<size_t>(icc->datasize())});
    }
    const int orientation = spec.get_int_attribute("Orientation", 1);
    document.orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
    const bool cmyk = spec.get_string_attribute("tiff:ColorSpace") == "CMYK" ||
                      (document.icc.size() > 20 && text_of(document.icc).substr(16, 4) == "CMYK");
    if (cmyk) {
        document.icc.clear();
        document.notes.emplace_back("CMYK is converted to RGB");
    }
}

}  // namespace

Document read_with_oiio(ByteView file, const ReadOptions& options) {
    const Format format = options.format;
    if (format->plugin == "psd") check_psd(file);
    if (is_tiff(format)) read_tiff_page(file, 0);
    const std::optional<RadianceHeader> radiance =
        format->plugin == "hdr" ? std::optional<RadianceHeader>(file) : std::nullopt;
    const Bytes flattened = format->plugin == "hdr"   ? without_old_runs(file)
                            : format->plugin == "psd" ? without_layers(file)
                                                      : Bytes{};
    Reader reader(flattened.empty() ? file : flattened, options);
    Document document;
    // A PSD's further pictures are the layers that the first already shows.
    const bool has_parts = is_tiff(format) || is_exr(format);
    for (int index = 0; index == 0 || (has_parts && reader.has(index, 0)); ++index) {
        Part& part = document.parts.emplace_back(reader.read_part(index));
        if (is_tiff(format)) apply_page(read_tiff_page(file, index), part, document);
        if (std::optional<Palette> palette =
                is_tiff(format) ? read_tiff_palette(file, index, part.image) : std::nullopt) {
            // OpenImageIO's colours are a step low where a writer only shifted them to 16 bits.
            Document indexed = indexed_document(std::move(*palette), false, {});
            part.image = std::move(indexed.parts[0].image);
            part.palette = std::move(indexed.parts[0].palette);
        }
    }
    if (is_tiff(format) && document.parts.size() + document.parts[0].mips.size() < count_whole_tiff_directories(file))
        fail("damaged or unsupported TIFF: a page cannot be read");
    read_tags(std::any_cast<const OiioNative&>(document.parts[0].native).spec, document);
    if (format->plugin == "psd") add_saved_channel(file, document);
    if (radiance) {
        change_colors(document.parts[0].image, [&](float value, int c) { return value / radiance->gains[c]; });
        std::any_cast<OiioNative&>(document.parts[0].native).header_lines = radiance->kept;
        if (!radiance->kept.empty()) document.own_tags = {"primaries, aspect or view"};
    }
    // Radiance's other scan orders cannot be written.
    if (format->plugin == "hdr" && document.orientation != 1) {
        document.parts[0].image = upright(document.parts[0].image, std::exchange(document.orientation, 1));
    }
    return document;
}

}  // namespace texup
