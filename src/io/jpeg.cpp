#include <cstdio>
// jpeglib.h needs FILE first.
#include <jpeglib.h>
// The codes of its messages depend on the version that jpeglib.h names.
#include <jerror.h>

#include <atomic>
#include <numeric>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"

namespace texup {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1, icc_marker = JPEG_APP0 + 2;

[[noreturn]] void throw_message(j_common_ptr codec) {
    if (codec->err->msg_code == JWRN_JPEG_EOF) fail("the file is cut short");
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    fail("{}: {}", codec->is_decompressor ? "damaged or unsupported JPEG" : "cannot write JPEG", message.data());
}

// Stray bytes between header segments, or zeros after the picture. Anything else there is a scan that went wrong.
bool is_padding(const jpeg_decompress_struct& decoder) {
    const int count = decoder.err->msg_parm.i[0];
    const uint8_t* marker = decoder.src->next_input_byte - 2;
    return decoder.input_scan_number == 0 ||
           std::all_of(marker - std::min(count, 8), marker, [](uint8_t byte) { return byte == 0; });
}

// libjpeg only warns of lost data, and fills in grey.
void judge_warning(j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
        code == JWRN_BOGUS_ICC)
        return;
    if (code != JWRN_EXTRANEOUS_DATA || !is_padding(*reinterpret_cast<j_decompress_ptr>(codec))) throw_message(codec);
}

template <class State>
struct Libjpeg : State {
    jpeg_error_mgr errors{};

    Libjpeg() : State{} {
        this->err = jpeg_std_error(&errors);
        errors.error_exit = throw_message;
        errors.emit_message = judge_warning;
    }
    Libjpeg(const Libjpeg&) = delete;
    Libjpeg& operator=(const Libjpeg&) = delete;
    ~Libjpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }
};

// Adobe's files, which are nearly all, store the inks inverted.
Image without_ink(const Image& cmyk, bool inverted) {
    Image rgb(Layout{cmyk.width, cmyk.height, 3});
    const auto light = [&](size_t i) { return inverted ? cmyk.bytes[i] : 255 - cmyk.bytes[i]; };
    for (size_t i = 0; i < rgb.bytes.size(); ++i)
        rgb.bytes[i] = (light(i / 3 * 4 + i % 3) * light(i / 3 * 4 + 3) + 127) / 255;
    return rgb;
}

Compression compression_of(const jpeg_decompress_struct& decoder) {
    const std::span components(decoder.comp_info, decoder.num_components);
    const JQUANT_TBL* table = decoder.quant_tbl_ptrs[components[0].quant_tbl_no];
    if (!table) return {};
    return {.jpeg = std::accumulate(std::begin(table->quantval), std::end(table->quantval), 0.0F) / DCTSIZE2,
            .halved_chroma = components.back().h_samp_factor * components.back().v_samp_factor <
                             components[0].h_samp_factor * components[0].v_samp_factor};
}

// Unequal densities say that its texels are not square.
struct JpegNative {
    uint8_t unit;
    uint16_t across, down;
};

struct Destination : jpeg_destination_mgr {
    Sink& file;
    Bytes buffer = Bytes(size_t{1} << 16);

    explicit Destination(Sink& target) : jpeg_destination_mgr{}, file(target) {
        init_destination = [](j_compress_ptr encoder) { of(encoder).drain(0); };
        term_destination = [](j_compress_ptr encoder) {
            of(encoder).drain(of(encoder).buffer.size() - encoder->dest->free_in_buffer);
        };
        empty_output_buffer = [](j_compress_ptr encoder) -> boolean {
            of(encoder).drain(of(encoder).buffer.size());
            return TRUE;
        };
    }

    static Destination& of(j_compress_ptr encoder) { return *static_cast<Destination*>(encoder->dest); }

    void drain(size_t size) {
        file.write(ByteView(buffer).first(size));
        next_output_byte = buffer.data();
        free_in_buffer = buffer.size();
    }
};

struct JpegDecoder : Libjpeg<jpeg_decompress_struct> {
    explicit JpegDecoder(ByteView file) {
        jpeg_create_decompress(this);
        jpeg_mem_src(this, file.data(), file.size());
        for (const int kept : {exif_marker, icc_marker}) jpeg_save_markers(this, kept, 0xffff);
        jpeg_read_header(this, TRUE);
    }

    void read_to(int end, Image& image) {
        while (static_cast<int>(output_scanline) < end) {
            JSAMPROW row = image.row(static_cast<int>(output_scanline));
            jpeg_read_scanlines(this, &row, 1);
        }
        if (end == image.height) jpeg_finish_decompress(this);
    }
};

// Passing over rows costs half as much as decoding them, so an idle thread takes the last third of a large picture.
void read_rows(JpegDecoder& decoder, ByteView file, Image& image) {
    constexpr size_t least_shared = 1 << 20;
    const bool is_shared =
        image.bytes.size() >= least_shared && !jpeg_has_multiple_scans(&decoder) && !decoder.arith_code;
    const int split = image.height * 2 / 3;
    std::atomic_flag is_taken;
    parallel_for(1 + is_shared, [&](int part) {
        if (part == 0) decoder.read_to(split, image);
        if (is_taken.test_and_set()) return;
        if (part == 0) return decoder.read_to(image.height, image);
        JpegDecoder own(file);
        jpeg_start_decompress(&own);
        jpeg_skip_scanlines(&own, split);
        own.read_to(image.height, image);
    });
}

Document read_jpeg(ByteView file, const ReadOptions& options) {
    JpegDecoder decoder(file);
    Document document(options.allocate(
        {static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height), decoder.num_components}));
    for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker; marker = marker->next) {
        const ByteView data(marker->data, marker->data_length);
        if (marker->marker == exif_marker && text_of(data).starts_with(exif_prefix))
            document.orientation = exif_orientation(data);
    }
    JOCTET* profile = nullptr;
    unsigned size = 0;
    if (jpeg_read_icc_profile(&decoder, &profile, &size)) document.icc.assign(profile, profile + size);
    std::free(profile);

    Image& image = document.parts[0].image;
    jpeg_start_decompress(&decoder);
    document.parts[0].hints.compression = compression_of(decoder);
    read_rows(decoder, file, image);
    if (decoder.out_color_space == JCS_CMYK) {
        image = without_ink(image, decoder.saw_Adobe_marker != 0);
        document.icc.clear();
        document.notes.emplace_back("CMYK is converted to RGB");
    }
    document.parts[0].native = JpegNative{decoder.density_unit, decoder.X_density, decoder.Y_density};
    document.parts[0].hints.lossy = true;
    return document;
}

// A file of its own for one band, with the whole picture's tags if it is the first.
void write_band(const Output& output, Image band, bool is_first, Sink& file) {
    Libjpeg<jpeg_compress_struct> encoder;
    jpeg_create_compress(&encoder);
    Destination destination(file);
    encoder.dest = &destination;
    encoder.image_width = band.width;
    encoder.image_height = band.height;
    encoder.input_components = band.channels;
    encoder.in_color_space = band.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, output.quality(), TRUE);
    encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
    encoder.restart_in_rows = 2;
    if (const auto* native = output.native<JpegNative>())
        std::tie(encoder.density_unit, encoder.X_density, encoder.Y_density) =
            std::tie(native->unit, native->across, native->down);
    jpeg_start_compress(&encoder, TRUE);
    if (is_first && output.source.orientation != 1) {
        const std::string exif = std::string(exif_prefix).append(text_of(exif_with(output.source.orientation)));
        jpeg_write_marker(&encoder, exif_marker, bytes_of(exif).data(), static_cast<unsigned>(exif.size()));
    }
    if (const Bytes& icc = output.source.icc; is_first && !icc.empty())
        jpeg_write_icc_profile(&encoder, icc.data(), static_cast<unsigned>(icc.size()));
    for (int y = 0; y < band.height; ++y) {
        JSAMPROW row = band.row(y);
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
}

// Where the segment with that marker starts.
size_t segment_at(ByteView file, uint8_t marker) {
    size_t at = 2;
    while (file[at + 1] != marker) at += 2 + big_field(file, at + 2, 2);
    return at;
}

// Bands are compressed where they are made. Restart markers count to 8, and a band has 8 intervals between them, so the
// bands' scans join into one.
void write_jpeg(const Output& output, Sink& file) {
    static_assert(band_rows == 8 * 2 * DCTSIZE);
    constexpr uint8_t frame = 0xc0, scan = 0xda;
    const int height = output.parts[0].texels.layout.height;
    for_each_band(output.parts[0].texels, RowOrder::top_down, [&](Image band, int first) {
        const bool is_last = first + band.height == height;
        MemorySink own;
        write_band(output, std::move(band), first == 0, own);
        const ByteView made = own.bytes();
        const size_t scan_at = segment_at(made, scan),
                     start = first == 0 ? 0 : scan_at + 2 + big_field(made, scan_at + 2, 2);
        Bytes bytes(&made[start], made.data() + made.size());
        if (!is_last) bytes.back() = JPEG_RST0 + 7;
        if (first == 0) set_big_field(bytes, segment_at(made, frame) + 5, height, 2);
        return [&file, all = std::move(bytes)] { file.write(all); };
    });
}

}  // namespace

extern const Coder jpeg_coder{from_bytes<read_jpeg>, write_jpeg};

}  // namespace texup
