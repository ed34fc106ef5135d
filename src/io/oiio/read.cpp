#include <OpenImageIO/filesystem.h>

#include "base/names.hpp"
#include "io/bytes.hpp"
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
        layout.has_alpha =
            spec.alpha_channel == layout.colors || (spec.alpha_channel < 0 && layout.channels == layout.colors + 1);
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
            const bool cryptomatte = lower_case(spec.channelnames[stored]).find("crypto") != std::string::npos;
            if (cryptomatte || spec.channelformat(stored) == OIIO::TypeUInt32) part.hints.labels.push_back(c);
        }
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

void check_psd_mode(ByteView file) {
    const uint8_t mode = slice(file, 25, 1)[0];
    if (mode == 9 || mode == 8 || mode == 7)
        fail("{} PSD is not supported", mode == 9 ? "Lab" : mode == 8 ? "duotone" : "multichannel");
}

// Radiance's first run-length code, which OpenImageIO lacks: a texel (1, 1, 1, n) repeats the one before it. Empty for
// a file that does not use it.
Bytes without_old_runs(ByteView file) {
    const std::string_view text = text_of(file);
    const size_t start = text.find('\n', text.find("\n\n") + 2) + 1;
    if (text.substr(start).starts_with("\2\2") || text.find("\1\1\1", start) == std::string_view::npos) return {};
    constexpr size_t most_bytes = size_t{128} << 20;
    Bytes flat(file.data(), file.data() + start);
    for (size_t at = start, unit = 1; at + 4 <= file.size(); at += 4) {
        const bool is_run = at > start && text.substr(at, 3) == "\1\1\1";
        const size_t size = is_run ? 4 * unit * file[at + 3] : 0;
        if (unit > 65536 || flat.size() + size > most_bytes)
            fail("HDR of over 32 million texels with old-style runs is not supported");
        for (size_t i = 0; i < size; ++i) flat.push_back(flat[flat.size() - 4]);
        if (!is_run) append(flat, file.subspan(at, 4));
        unit = is_run ? unit * 256 : 1;
    }
    return flat;
}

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
    if (format->plugin == "psd") check_psd_mode(file);
    const Bytes flattened = format->plugin == "hdr" ? without_old_runs(file) : Bytes{};
    Reader reader(flattened.empty() ? file : flattened, options);
    Document document;
    // A PSD's further pictures are the layers that the first already shows.
    const bool has_parts = is_tiff(format) || is_exr(format);
    for (int index = 0; index == 0 || (has_parts && reader.has(index, 0)); ++index) {
        Part& part = document.parts.emplace_back(reader.read_part(index));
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
    // Radiance's other scan orders cannot be written.
    if (format->plugin == "hdr" && document.orientation != 1) {
        document.parts[0].image = upright(document.parts[0].image, std::exchange(document.orientation, 1));
    }
    return document;
}

}  // namespace texup
