#include <OpenImageIO/filesystem.h>

#include <bit>
#include <cerrno>

#include "base/names.hpp"
#include "io/oiio/module.hpp"
#include "pipeline/tile.hpp"

namespace texup {
namespace {

using OIIO::ImageSpec;

#ifdef EDQUOT
constexpr std::array out_of_room{ENOSPC, EFBIG, EDQUOT};
#else
constexpr std::array out_of_room{ENOSPC, EFBIG};
#endif

// Where OpenImageIO opens the file itself, only errno tells of a full disk.
void check_room() {
    if (std::ranges::count(out_of_room, errno) > 0) fail("cannot write: {}", std::generic_category().message(errno));
}

// OpenImageIO's own files do not report a failed write, and some of its writers end the process on one. This one
// tells them that all is well, and keeps the failure for us.
class Proxy : public OIIO::Filesystem::IOProxy {
public:
    explicit Proxy(Sink& file)
        : IOProxy("output", Write), stream_(file.stream()), start_(std::max<int64_t>(stream_.tellp(), 0)) {}

    const char* proxytype() const override { return "texup"; }
    size_t size() const override { return size_; }

    size_t pwrite(const void* data, size_t size, int64_t offset) override {
        // A seek empties the stream's buffer, and some writers give a few bytes at a time.
        if (std::exchange(next_, offset + size) != static_cast<size_t>(offset)) stream_.seekp(start_ + offset);
        if (!failure_ && !stream_.write(static_cast<const char*>(data), static_cast<std::streamsize>(size)))
            failure_ = errno;
        size_ = std::max(size_, offset + size);
        return size;
    }

    size_t pread(void* data, size_t size, int64_t offset) override {
        next_ = SIZE_MAX;
        size = std::min(size, size_ - std::min<size_t>(offset, size_));
        if (!failure_ &&
            !stream_.seekg(start_ + offset).read(static_cast<char*>(data), static_cast<std::streamsize>(size)))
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

    std::iostream& stream_;
    int64_t start_;  // what was written before stays
    size_t size_ = 0, next_ = SIZE_MAX;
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
    resize_windows(spec, layout.size());
    if (output.options.depth) spec.set_format(type_of(layout.depth));
    const std::string name = spec.get_string_attribute("oiio:subimagename");
    const int bits = spec.get_int_attribute("oiio:BitsPerSample");
    forget_stale_attributes(spec);
    if (!name.empty()) spec.attribute("oiio:subimagename", name);
    if (bits > 8 && bits < 16 && !output.options.depth) spec.attribute("oiio:BitsPerSample", bits);
    // The rest are lossy, or for fax and film.
    constexpr std::array tiff_methods{"none", "lzw", "zip", "packbits"};
    if (is_tiff(output.format) &&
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
    return spec;
}

const OiioNative* own_native(const Output& output, size_t index) {
    return output.source.format == output.format ? output.native<OiioNative>(index) : nullptr;
}

// A part's levels, from the top.
struct Chain {
    int levels = 1;
    int above_source = 1;  // that come before the source's own; all of them, if those do not fit

    Chain(const Output& output, size_t part) {
        const int own = own_native(output, part) ? static_cast<int>(output.source.parts[part].mips.size()) : 0;
        const Mips mips = output.options.mips;
        if (!output.format->capacity.parts || mips == Mips::none || (mips == Mips::keep && own == 0)) return;
        levels = above_source = full_chain(output.parts[part].texels.layout.size());
        const std::optional<int> level = own > 0 ? output.level_of_source(part) : std::nullopt;
        if (!level || (mips == Mips::full && *level + 1 + own < levels)) return;
        above_source = *level;
        levels = *level + 1 + own;
    }
};

void describe_chain(const Chain& chain, Format format, ImageSpec& spec) {
    constexpr int usual_tile = 64;
    // Without a mode, the mark of a texture would ask for mips.
    if (is_exr(format) &&
        (chain.levels > 1 || spec.find_attribute("textureformat") || spec.get_int_attribute("openexr:levelmode") != 0))
        spec.attribute("openexr:levelmode", chain.levels > 1 ? 1 : 0);
    if (chain.levels == 1) {
        if (spec.get_string_attribute("textureformat") == "Plain Texture") spec.erase_attribute("textureformat");
        return;
    }
    if (chain.above_source < chain.levels) return;
    if (is_exr(format)) spec.attribute("openexr:roundingmode", 0);
    if (spec.tile_width == 0) spec.tile_width = spec.tile_height = usual_tile;
    if (!spec.find_attribute("textureformat")) spec.attribute("textureformat", "Plain Texture");
}

ImageSpec spec_for(const Output& output, size_t index) {
    const Layout& layout = output.parts[index].texels.layout;
    const OiioNative* native = own_native(output, index);
    ImageSpec spec = native ? enlarged_spec(*native, output, layout) : fresh_spec(layout);
    if (output.format->is_guest)
        spec.attribute("oiio:UnassociatedAlpha", 1);
    else if (!native)
        spec.attribute("compression", "zip");
    // Without this the writers stamp the time, and two runs differ.
    if (!spec.find_attribute("DateTime")) spec.attribute("DateTime", "");
    describe_chain(Chain(output, index), output.format, spec);
    // The level is not stored. On half floats, the default level takes a third longer and saves 4%.
    if (const std::string method = spec.get_string_attribute("compression");
        is_exr(output.format) && (method == "zip" || method == "zips"))
        spec.attribute("compression", method + ":1");
    // It reads the level under one name, and takes it under two others.
    if (const float level =
            spec.get_float_attribute("openexr:dwaCompressionLevel", spec.get_float_attribute("dwaCompressionLevel"));
        level > 0 && OIIO::Strutil::starts_with(spec.get_string_attribute("compression"), "dwa")) {
        spec.attribute("compression",
                       fmt::format("{}:{}", std::string(spec.get_string_attribute("compression")).substr(0, 4),
                                   std::lround(level)));
        spec.erase_attribute("openexr:dwaCompressionLevel");
        spec.attribute("dwaCompressionLevel", level);
    }
    if (!is_tiff(output.format)) return spec;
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

// A band of floats, in the file's order, as the file's own types. A value that is still that of the source texel under
// it gets that texel's exact bits back, so identifiers past 2^24 survive.
Image with_exact_values(const Image& band, int first_row, const ImageSpec& spec, const OiioNative& native,
                        const Image& source) {
    const size_t bytes = spec.pixel_bytes(true);
    Image stored(Layout{band.width, band.height, static_cast<int>(bytes)});
    for (int c = 0; c < band.channels; ++c) {
        const OIIO::TypeDesc type = spec.channelformat(c);
        const size_t offset = spec.pixel_bytes(0, c, true),
                     own = std::ranges::find(native.order, c) - native.order.begin();
        OIIO::convert_image(1, band.width, band.height, 1, band.row(0) + sizeof(float) * c, OIIO::TypeFloat,
                            static_cast<OIIO::stride_t>(band.texel_bytes()),
                            static_cast<OIIO::stride_t>(band.row_bytes()), OIIO::AutoStride, stored.row(0) + offset,
                            type, static_cast<OIIO::stride_t>(bytes), static_cast<OIIO::stride_t>(stored.row_bytes()),
                            OIIO::AutoStride);
        for (int y = 0; y < band.height && is_wider_than_float(type); ++y) {
            const size_t row = under(first_row + y, spec.height, source.height);
            for (int x = 0; x < band.width; ++x) {
                const size_t texel = row * source.width + under(x, spec.width, source.width);
                if (std::memcmp(band.row(y) + x * band.texel_bytes() + sizeof(float) * c,
                                &source.bytes[texel * source.texel_bytes() + sizeof(float) * own], sizeof(float)) == 0)
                    std::copy_n(&native.exact[texel * bytes + offset], type.size(), stored.row(y) + x * bytes + offset);
            }
        }
    }
    return stored;
}

std::vector<int> stored_order(const OiioNative* native, int channels) {
    std::vector<int> order(channels);
    for (int c = 0; c < channels; ++c) order[native ? native->order[c] : c] = c;
    return order;
}

// False if it is not the usual sort of EXR, which has one part, of one type, in zipped rows.
bool write_usual_exr(const Output& output, Sink& file) {
    if (!is_exr(output.format) || output.parts.size() > 1) return false;
    const RowSource& texels = output.parts[0].texels;
    const ImageSpec spec = spec_for(output, 0);
    if (exr_block_rows(spec) == 0 || spec.format != type_of(texels.layout.depth)) return false;
    MemorySink header;
    Proxy proxy(header);
    const std::unique_ptr<OIIO::ImageOutput> out = OIIO::ImageOutput::create(output.format->plugin);
    if (!out || !out->set_ioproxy(&proxy) || !out->open("output", spec)) return false;
    const ImageSpec written = out->spec();
    if (!out->close() || exr_block_rows(written) == 0) return false;
    write_exr_blocks(texels, written, stored_order(own_native(output, 0), texels.layout.channels), header.bytes(),
                     file);
    return true;
}

// False if it is not the usual sort of TIFF, which has one picture, of 8 or 16 bits, in zipped strips.
bool write_usual_tiff(const Output& output, const Path& file) {
    const RowSource& texels = output.parts[0].texels;
    const ImageSpec spec = spec_for(output, 0);
    if (output.parts.size() > 1 || Chain(output, 0).levels > 1 || !has_usual_strips(spec) ||
        spec.format != type_of(texels.layout.depth))
        return false;
    const std::unique_ptr<OIIO::ImageOutput> out = OIIO::ImageOutput::create(output.format->plugin);
    errno = 0;
    const bool is_made = out && out->open(file.string(), spec) && out->close();
    check_room();
    if (!is_made) return false;
    write_tiff_strips(texels, stored_order(own_native(output, 0), texels.layout.channels), file);
    return true;
}

class Writer {
public:
    // It writes to the file `name` if that is not empty.
    Writer(const Output& output, Sink& file, const Path& name)
        : output_(output), proxy_(file), out_(OIIO::ImageOutput::create(output.format->plugin)) {
        const bool by_name = !name.empty();
        if (by_name) name_ = name.string();
        check(out_ && (by_name || out_->set_ioproxy(&proxy_)));
        std::vector<ImageSpec> specs;
        for (size_t i = 0; i < output.parts.size(); ++i) specs.push_back(spec_for(output, i));
        // It writes all of an EXR's parts in tiles, or none.
        const ImageSpec tiled = std::ranges::max(specs, {}, &ImageSpec::tile_width);
        for (ImageSpec& spec : specs) {
            if (!is_exr(output.format) || spec.tile_width > 0 || tiled.tile_width == 0) continue;
            std::tie(spec.tile_width, spec.tile_height) = std::tie(tiled.tile_width, tiled.tile_height);
            spec.erase_attribute("type");
        }
        check(specs.size() > 1 ? out_->open(name_, static_cast<int>(specs.size()), specs.data())
                               : out_->open(name_, specs[0]));
        for (size_t i = 0; i < specs.size(); ++i) {
            if (i > 0) check(out_->open(name_, specs[i], OIIO::ImageOutput::AppendSubimage));
            if (out_->spec().format != specs[i].format && specs[i].channelformats.empty())
                fail("{} has no {} texels", output.format->name, specs[i].format.c_str());
            write_part(i, specs[i]);
        }
        errno = 0;
        check(out_->close());
        // A TIFF that lost the end of its last tag still reads back.
        check_room();
        if (by_name) check_last_picture(static_cast<int>(specs.size()) - 1);
    }

private:
    void check(bool succeeded) const {
        const std::string message = out_ ? out_->geterror() : OIIO::geterror();
        proxy_.check();
        if (!succeeded) fail("cannot write {}: {}", output_.format->name, first_line(message));
    }

    // Closing reports no failed write, so the end of the file is read back.
    void check_last_picture(int part) const {
        const std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(output_.format->plugin);
        ImageSpec first;
        const int level = Chain(output_, part).levels - 1;
        const bool opens = input && input->open(name_, first) && input->seek_subimage(part, level);
        Bytes channel(opens ? input->spec(part, level).image_pixels() : 0);
        if (!opens || !input->read_image(part, level, 0, 1, OIIO::TypeUInt8, channel.data()))
            fail("cannot write: the file came out cut short");
    }

    // OpenImageIO fills a TIFF tile that reaches past the picture with whatever its memory held.
    void write_tiles(const Layout& layout, const OIIO::TypeDesc& type, int top, int bottom, const uint8_t* rows) {
        const ImageSpec& spec = out_->spec();
        if (!is_tiff(output_.format) || (spec.width % spec.tile_width == 0 && bottom % spec.tile_height == 0))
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

    void write_level(const RowSource& source, size_t part) {
        const OiioNative* native = own_native(output_, part);
        const bool exact =
            native && !native->exact.empty() && !output_.options.depth && source.layout.depth == Depth::f32;
        const ImageSpec spec = out_->spec();
        const std::vector<int> order = stored_order(native, source.layout.channels);
        const OIIO::TypeDesc type = exact ? OIIO::TypeUnknown : type_of(source.layout.depth);
        // Tiles go out in whole rows of them, so what is left of a band waits for the next.
        Bytes waiting;
        int done = 0;
        for_each_band(source, RowOrder::top_down, [&](Image band, int first) {
            if (!std::ranges::is_sorted(order)) band = with_channels(band, order);
            if (exact) band = with_exact_values(band, first, spec, *native, output_.source.parts[part].image);
            return [&, first, rows = std::move(band)] {
                const int end = first + rows.height;
                if (spec.tile_width == 0)
                    return check(out_->write_scanlines(spec.y + first, spec.y + end, 0, type, rows.row(0)));
                waiting.insert(waiting.end(), rows.bytes.begin(), rows.bytes.end());
                const int ready = end == spec.height ? end : end / spec.tile_height * spec.tile_height;
                if (ready == done) return;
                write_tiles(rows.resized(rows.size()), type, done, ready, waiting.data());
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
        const Chain chain(output_, index);
        if (chain.levels == 1) return write_level(part.texels, index);
        const Image top = whole_image(part.texels);
        write_level(rows_of(top), index);
        const auto append_level = [&](const Image& level) {
            spec.width = level.width;
            spec.height = level.height;
            if (is_tiff(output_.format)) {
                spec.full_width = level.width;
                spec.full_height = level.height;
            }
            check(out_->open(
                name_, spec,
                is_tiff(output_.format) ? OIIO::ImageOutput::AppendSubimage : OIIO::ImageOutput::AppendMIPLevel));
            write_level(rows_of(level), index);
        };
        std::ranges::for_each(part.make_mips(top, chain.above_source - 1), append_level);
        if (chain.above_source == chain.levels) return;
        if (chain.above_source > 0) append_level(source.image);
        std::ranges::for_each(source.mips, append_level);
    }

    const Output& output_;
    std::string name_ = "output";
    Proxy proxy_;
    std::unique_ptr<OIIO::ImageOutput> out_;
};

}  // namespace

void write_with_oiio(const Output& output, Sink& file) {
    if (output.palette()) return write_indexed_tiff(output, file);
    if (write_usual_exr(output, file)) return;
    const OiioNative* native = own_native(output, 0);
    // OpenImageIO's own first line then reads as a comment.
    if (native && !native->header_lines.empty()) file.write(bytes_of("#?RADIANCE\n" + native->header_lines));
    // Through a proxy, OpenImageIO loses all but one of an EXR's parts or a TIFF's directories.
    if (output.parts.size() == 1 && !output.format->is_guest && !is_tiff(output.format)) {
        const Writer writer(output, file, {});
        return;
    }
    file.write_by_name([&](const Path& name) {
        if (!is_tiff(output.format) || !write_usual_tiff(output, name)) const Writer writer(output, file, name);
        if (native && !native->geo_tags.empty()) write_geo_tags(output, name);
    });
}

}  // namespace texup
