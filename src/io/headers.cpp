#include "io/headers.hpp"
#include <cmath>
#include <sstream>
#include "io/bytes.hpp"

namespace texup {
namespace {

constexpr uint32_t version_info = 1057, display_info = 1077;

struct PsdFile {
    ByteView file, resources;
    bool is_large;  // a PSB, with longer lengths
    uint32_t channels;
    size_t value_bytes, layers;  // the offset of that section

    explicit PsdFile(ByteView bytes)
        : file(bytes),
          is_large(big_field(file, 4, 2) == 2),
          channels(big_field(file, 12, 2)),
          value_bytes(big_field(file, 22, 2) / 8) {
        const size_t start = size_t{30} + big_field(file, 26);
        resources = slice(file, start + 4, big_field(file, start));
        layers = start + 4 + resources.size();
    }

    size_t length_bytes() const { return is_large ? 8 : 4; }

    // What follows a length.
    ByteView section(size_t at) const {
        return slice(file, at + length_bytes(),
                     is_large ? size_t{big_field(file, at)} << 32 | big_field(file, at + 4) : big_field(file, at));
    }

    // Empty if there is none.
    ByteView resource(uint32_t id) const {
        for (size_t at = 0; at + 12 <= resources.size();) {
            const size_t length_at = at + 6 + (resources[at + 6] + 2U) / 2 * 2;
            const ByteView data = slice(resources, length_at + 4, big_field(resources, length_at));
            if (big_field(resources, at + 4, 2) == id) return data;
            at = length_at + 4 + (data.size() + 1) / 2 * 2;
        }
        return {};
    }

    // One channel of the flattened picture, big-endian.
    Image channel(size_t index, const Layout& picture) const {
        size_t at = layers + length_bytes() + section(layers).size();
        const uint32_t compression = big_field(file, at, 2);
        if (compression > 1) fail("a PSD whose saved channel is zipped is not supported");
        at += 2;
        Image plane(Layout{picture.width, picture.height, 1, picture.depth});
        if (compression == 0) {
            std::ranges::copy(slice(file, at + index * plane.bytes.size(), plane.bytes.size()), plane.row(0));
            return plane;
        }
        const size_t counts = at, count_bytes = is_large ? 4 : 2, rows = plane.height;
        at += channels * rows * count_bytes;
        for (size_t row = 0; row < (index + 1) * rows; ++row) {
            const ByteView packed = slice(file, at, big_field(file, counts + row * count_bytes, count_bytes));
            at += packed.size();
            if (row >= index * rows) unpack_bits(packed, {plane.row(static_cast<int>(row % rows)), plane.row_bytes()});
        }
        return plane;
    }

    static void unpack_bits(ByteView packed, std::span<uint8_t> row) {
        for (size_t at = 0; !row.empty();) {
            const uint32_t code = field(packed, at++, 1);
            if (code == 128) continue;
            const size_t count = code < 128 ? code + 1 : 257 - code;
            if (count > row.size()) fail("damaged PSD: a run passes the end of its row");
            const ByteView values = slice(packed, at, code < 128 ? count : 1);
            for (size_t i = 0; i < count; ++i) row[i] = values[i % values.size()];
            at += values.size();
            row = row.subspan(count);
        }
    }
};

}  // namespace

void check_psd(ByteView file) {
    const uint32_t mode = big_field(file, 24, 2);
    if (mode == 9 || mode == 8 || mode == 7)
        fail("{} PSD is not supported", mode == 9 ? "Lab" : mode == 8 ? "duotone" : "multichannel");
    if (const ByteView version = PsdFile(file).resource(version_info); version.size() > 4 && version[4] == 0)
        fail("this PSD has no flattened picture; save it with Maximize Compatibility");
}

Bytes without_layers(ByteView file) {
    using namespace std::string_view_literals;
    const PsdFile psd(file);
    const size_t step = psd.length_bytes(), start = psd.layers + 2 * step, whole = psd.section(psd.layers).size();
    const ByteView layers = whole == 0 ? ByteView{} : psd.section(psd.layers + step);
    if (layers.empty()) return {};
    // One layer with no area and no channels stays, because the sign of their count says whether there is transparency.
    Bytes empty(48);
    set_big_field(empty, 0, layers[0] < 128 ? 1 : 0xffff, 2);
    std::ranges::copy("8BIMnorm\xff\0\0\0\0\0\0\x0c"sv, &empty[20]);
    Bytes result(file.data(), file.data() + start);
    set_big_field(result, psd.layers, whole - layers.size() + empty.size(), step);
    set_big_field(result, psd.layers + step, empty.size(), step);
    append(result, empty);
    append(result, file.subspan(start + layers.size()));
    return result;
}

void add_saved_channel(ByteView file, Document& document) {
    const PsdFile psd(file);
    Part& part = document.parts[0];
    const uint32_t mode = big_field(file, 24, 2), stored_colors = mode == 3 ? 3 : mode == 4 ? 4 : 1;
    const uint32_t first = stored_colors + part.image.has_alpha;
    if (psd.channels <= first) return;
    // A spot colour is an ink, and no mask.
    const ByteView display = psd.resource(display_info);
    const bool is_alpha = !part.image.has_alpha && (display.size() < 17 || display[16] != 2) &&
                          psd.value_bytes == bytes_per_value(part.image.depth);
    if (const uint32_t rest = psd.channels - first - is_alpha; rest > 0)
        document.notes.push_back(fmt::format("{} of its saved channels cannot be kept", rest));
    if (!is_alpha) return;
    const Image alpha = psd.channel(first, part.image);
    // A channel that was added and never painted would hide the whole picture.
    if (std::ranges::all_of(alpha.bytes, [](uint8_t byte) { return byte == 0; })) return;
    std::vector<int> order{0, 1, 2, 0};
    if (part.image.colors == 1) order = {0, 0};
    Image image = with_channels(part.image, order);
    image.has_alpha = true;
    part.hints.alpha_is_data = true;  // the colour was painted without regard to it
    for (size_t i = 0, size = psd.value_bytes; i < alpha.bytes.size() / size; ++i)
        std::reverse_copy(&alpha.bytes[i * size], &alpha.bytes[i * size] + size,
                          &image.bytes[(i * image.channels + image.alpha()) * size]);
    part.image = std::move(image);
}

RadianceHeader::RadianceHeader(ByteView file) {
    std::istringstream lines(
        std::string(text_of(file).substr(0, std::min<size_t>(text_of(file).find("\n\n"), 1 << 16))));
    for (std::string line; std::getline(lines, line);) {
        const std::string name = line.substr(0, line.find('='));
        std::istringstream values(line.substr(std::min(name.size() + 1, line.size())));
        if (name == "FORMAT" && line.find("xyze") != std::string::npos) fail("HDR in XYZ is not supported");
        if (name == "PRIMARIES" || name == "PIXASPECT" || name == "VIEW") kept += line + "\n";
        if (name != "EXPOSURE" && name != "COLORCORR") continue;
        float gain = 0;
        for (size_t c = 0; c < 3; ++c) {
            if (c == 0 || name == "COLORCORR") values >> gain;
            if (!std::isnormal(gains[c] *= gain) || gain < 0) fail("damaged HDR: its {} is no positive number", name);
        }
    }
}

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

}  // namespace texup
