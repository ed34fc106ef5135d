#include <OpenImageIO/filesystem.h>

#include <bit>
#include <cerrno>

#include "base/names.hpp"
#include "io/oiio/module.hpp"

namespace texup {
namespace {

using OIIO::ImageSpec;

// OpenImageIO's own files do not report a failed write, and some of its writers end the process on one. This one
// tells them that all is well, and keeps the failure for us.
class Proxy : public OIIO::Filesystem::IOProxy {
public:
    explicit Proxy(NewFile& file) : IOProxy("output", Write), stream_(file.stream()) {}

    const char* proxytype() const override { return "texup"; }
    size_t size() const override { return size_; }

    size_t pwrite(const void* data, size_t size, int64_t offset) override {
        if (!failure_ &&
            !stream_.seekp(offset).write(static_cast<const char*>(data), static_cast<std::streamsize>(size)))
            failure_ = errno;
        size_ = std::max(size_, offset + size);
        return size;
    }

    size_t pread(void* data, size_t size, int64_t offset) override {
        size = std::min(size, size_ - std::min<size_t>(offset, size_));
        if (!failure_ && !stream_.seekg(offset).read(static_cast<char*>(data), static_cast<std::streamsize>(size)))
            failure_ = errno;
        return failure_ ? 0 : size;
    }

    size_t write(const void* data, size_t size) override { return advance(pwrite(data, size, m_pos)); }
    size_t read(void* data, size_t size) override { return advance(pread(data, size, m_pos)); }

    void check() const {
        if (failure_) fail("cannot write: {}", std::generic_category().message(*failure_));
    }

private:
    size_t advance(size_t size) {
        m_pos += static_cast<int64_t>(size);
        return size;
    }

    std::fstream& stream_;
    size_t size_ = 0;
    std::optional<int> failure_;
};

// What described the old pixels, or the way that they were packed.
void forget_stale_attributes(ImageSpec& spec) {
    for (const char* pattern : {"oiio:.*", "tiff:.*", "ICCProfile.*", "Exif:.*", "planarconfig", "openexr:chunkCount",
                                "openexr:lineOrder", "chunkCount", "thumbnail.*", "Orientation"}) {
        spec.erase_attribute(pattern);
    }
    // maketx, tifffile and ImageJ keep a hash or a size there.
    const std::string description = spec.get_string_attribute("ImageDescription");
    for (const char* mark : {"oiio:", "{\"shape\"", "ImageJ="}) {
        if (description.find(mark) != std::string::npos) spec.erase_attribute("ImageDescription");
    }
}

ImageSpec enlarged_spec(const OiioNative& native, const Output& output, const Layout& layout) {
    ImageSpec spec = native.spec;
    for (int* value :
         {&spec.x, &spec.y, &spec.width, &spec.height, &spec.full_x, &spec.full_y, &spec.full_width, &spec.full_height})
        *value *= output.scale;
    if (output.options.depth) spec.set_format(type_of(layout.depth));
    const std::string name = spec.get_string_attribute("oiio:subimagename");
    const int bits = spec.get_int_attribute("oiio:BitsPerSample");
    forget_stale_attributes(spec);
    if (!name.empty()) spec.attribute("oiio:subimagename", name);
    if (bits > 8 && bits < 16 && !output.options.depth) spec.attribute("oiio:BitsPerSample", bits);
    // The rest are lossy, or for fax and film.
    constexpr std::array tiff_methods{"none", "lzw", "zip", "packbits"};
    if (output.format == Format::tiff &&
        std::ranges::count(tiff_methods, std::string(spec.get_string_attribute("compression"))) == 0) {
        spec.attribute("compression", "zip");
    }
    return spec;
}

ImageSpec fresh_spec(const Layout& layout) {
    ImageSpec spec(layout.width, layout.height, layout.channels, type_of(layout.depth));
    if (layout.colors == 1) spec.channelnames[0] = "Y";
    for (int c = layout.colors; c < layout.channels; ++c) spec.channelnames[c] = fmt::format("channel{}", c);
    spec.alpha_channel = layout.has_alpha ? layout.alpha() : -1;
    if (layout.has_alpha) spec.channelnames[layout.alpha()] = "A";
    spec.attribute("compression", "zip");
    return spec;
}

const OiioNative* own_native(const Output& output, size_t index) {
    return output.source.format == output.format ? output.native<OiioNative>(index) : nullptr;
}

ImageSpec spec_for(const Output& output, size_t index) {
    const Layout& layout = output.parts[index].texels.layout;
    const OiioNative* native = own_native(output, index);
    ImageSpec spec = native ? enlarged_spec(*native, output, layout) : fresh_spec(layout);
    // Without this the writers stamp the time, and two runs differ.
    if (!spec.find_attribute("DateTime")) spec.attribute("DateTime", "");
    if (output.format == Format::exr && native && !output.source.parts[index].mips.empty())
        spec.attribute("openexr:levelmode", 1);
    // The level is not stored. On half floats, the default level takes a third longer and saves 4%.
    if (const std::string method = spec.get_string_attribute("compression");
        output.format == Format::exr && (method == "zip" || method == "zips"))
        spec.attribute("compression", method + ":1");
    if (output.format != Format::tiff) return spec;
    spec.attribute("tiff:write_exif", 0);
    spec.attribute("tiff:half", 1);
    spec.attribute("tiff:zipquality", 4);
    if (!layout.premultiplied) spec.attribute("oiio:UnassociatedAlpha", 1);
    if (output.source.orientation != 1) spec.attribute("Orientation", output.source.orientation);
    if (const Bytes& icc = output.source.icc; !icc.empty()) {
        spec.attribute("ICCProfile", OIIO::TypeDesc(OIIO::TypeDesc::UINT8, static_cast<int>(icc.size())), icc.data());
    }
    return spec;
}

class Writer {
public:
    Writer(const Output& output, NewFile& file)
        : output_(output), proxy_(file), out_(OIIO::ImageOutput::create(plugin_for(output.format))) {
        // Through a proxy, OpenImageIO loses all but one of an EXR's parts or a TIFF's directories.
        const bool by_name = output.parts.size() > 1 || (output.format == Format::tiff && levels_of(0) > 1);
        if (by_name) name_ = file.close().string();
        check(out_ && (by_name || out_->set_ioproxy(&proxy_)));
        std::vector<ImageSpec> specs;
        for (size_t i = 0; i < output.parts.size(); ++i) specs.push_back(spec_for(output, i));
        check(specs.size() > 1 ? out_->open(name_, static_cast<int>(specs.size()), specs.data())
                               : out_->open(name_, specs[0]));
        for (size_t i = 0; i < specs.size(); ++i) {
            if (i > 0) check(out_->open(name_, specs[i], OIIO::ImageOutput::AppendSubimage));
            if (out_->spec().format != specs[i].format && specs[i].channelformats.empty())
                fail("{} has no {} texels", name_of(output.format), specs[i].format.c_str());
            write_part(i, specs[i]);
        }
        errno = 0;
        check(out_->close());
        // A TIFF that lost the end of its last tag still reads back.
        if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT)
            fail("cannot write: {}", std::generic_category().message(errno));
        if (by_name) check_last_picture(static_cast<int>(specs.size()) - 1);
    }

private:
    void check(bool succeeded) const {
        const std::string message = out_ ? out_->geterror() : OIIO::geterror();
        proxy_.check();
        if (!succeeded) fail("cannot write {}: {}", name_of(output_.format), first_line(message));
    }

    int levels_of(size_t part) const {
        const int below = own_native(output_, part) ? static_cast<int>(output_.source.parts[part].mips.size()) : 0;
        return below == 0 ? 1 : 1 + std::countr_zero(static_cast<unsigned>(output_.scale)) + below;
    }

    // Closing reports no failed write, so the end of the file is read back.
    void check_last_picture(int part) const {
        const std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(plugin_for(output_.format));
        ImageSpec first;
        const int level = levels_of(part) - 1;
        const bool opens = input && input->open(name_, first) && input->seek_subimage(part, level);
        Bytes channel(opens ? input->spec(part, level).image_pixels() : 0);
        if (!opens || !input->read_image(part, level, 0, 1, OIIO::TypeUInt8, channel.data()))
            fail("cannot write: the file came out cut short");
    }

    // OpenImageIO fills a TIFF tile that reaches past the picture with whatever its memory held.
    void write_tiles(const Layout& layout, int top, int bottom, const uint8_t* rows) {
        const ImageSpec& spec = out_->spec();
        const OIIO::TypeDesc type = type_of(layout.depth);
        if (output_.format != Format::tiff || (spec.width % spec.tile_width == 0 && bottom % spec.tile_height == 0))
            return check(
                out_->write_tiles(spec.x, spec.x + spec.width, spec.y + top, spec.y + bottom, 0, 1, type, rows));
        for (int y = top; y < bottom; y += spec.tile_height) {
            for (int x = 0; x < spec.width; x += spec.tile_width) {
                Image tile(layout.resized(spec.tile_width, spec.tile_height));
                for (int row = 0; row < std::min(tile.height, bottom - y); ++row) {
                    std::copy_n(rows + (y - top + row) * layout.row_bytes() + x * layout.texel_bytes(),
                                std::min(tile.width, spec.width - x) * layout.texel_bytes(), tile.row(row));
                }
                check(out_->write_tile(spec.x + x, spec.y + y, 0, type, tile.row(0)));
            }
        }
    }

    void write_level(const RowSource& source, const OiioNative* native) {
        const ImageSpec spec = out_->spec();
        std::vector<int> order(source.layout.channels);
        for (int c = 0; c < std::ssize(order); ++c) order[native ? native->order[c] : c] = c;
        const OIIO::TypeDesc type = type_of(source.layout.depth);
        // Tiles go out in whole rows of them, so what is left of a band waits for the next.
        Bytes waiting;
        int done = 0;
        for_each_band(source, RowOrder::top_down, [&](Image band, int first) {
            if (!std::ranges::is_sorted(order)) band = with_channels(band, order);
            return [&, first, rows = std::move(band)] {
                const int end = first + rows.height;
                if (spec.tile_width == 0)
                    return check(out_->write_scanlines(spec.y + first, spec.y + end, 0, type, rows.row(0)));
                waiting.insert(waiting.end(), rows.bytes.begin(), rows.bytes.end());
                const int ready = end == spec.height ? end : end / spec.tile_height * spec.tile_height;
                if (ready == done) return;
                write_tiles(source.layout, done, ready, waiting.data());
                waiting.erase(waiting.begin(),
                              waiting.begin() + static_cast<ptrdiff_t>((ready - done) * rows.row_bytes()));
                done = ready;
            };
        });
    }

    // The source's own levels go below the new ones.
    void write_part(size_t index, ImageSpec spec) {
        const OutputPart& part = output_.parts[index];
        const Part& source = output_.source.parts[index];
        const OiioNative* native = own_native(output_, index);
        if (levels_of(index) == 1) return write_level(part.texels, native);
        const Image top = whole_image(part.texels);
        write_level(rows_of(top), native);
        const auto append_level = [&](const Image& level) {
            spec.width = level.width;
            spec.height = level.height;
            if (output_.format == Format::tiff) {
                spec.full_width = level.width;
                spec.full_height = level.height;
            }
            check(out_->open(name_, spec,
                             output_.format == Format::tiff ? OIIO::ImageOutput::AppendSubimage
                                                            : OIIO::ImageOutput::AppendMIPLevel));
            write_level(rows_of(level), native);
        };
        std::ranges::for_each(part.make_mips(top, std::countr_zero(static_cast<unsigned>(output_.scale)) - 1),
                              append_level);
        if (output_.scale > 1) append_level(source.image);
        std::ranges::for_each(source.mips, append_level);
    }

    const Output& output_;
    std::string name_ = "output";
    Proxy proxy_;
    std::unique_ptr<OIIO::ImageOutput> out_;
};

}  // namespace

void write_with_oiio(const Output& output, NewFile& file) {
    if (output.palette()) return write_indexed_tiff(output, file);
    const Writer writer(output, file);
}

}  // namespace texup
