#include <set>

#include "asset/gltf.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/bytes.hpp"

namespace texup::gltf {
namespace {

constexpr size_t header_size = 12, chunk_header_size = 8;
constexpr std::string_view magic = "glTF", json_chunk = "JSON", binary_chunk{"BIN\0", 4};

// Writing JSON recurses, so a deeper file could overflow the stack.
void check_depth(const Json& json, int levels_left = 200) {
    if (!json.is_structured()) return;
    if (levels_left == 0) fail("its JSON is nested more than 200 deep");
    for (const Json& child : json) check_depth(child, levels_left - 1);
}

std::string_view take_chunk(std::string_view& rest) {
    const std::string_view chunk = text_of(slice(bytes_of(rest), chunk_header_size, field(bytes_of(rest), 0)));
    rest.remove_prefix(chunk_header_size + chunk.size());
    return chunk;
}

size_t in_words(size_t size) { return (size + 3) / 4 * 4; }

// Views, and what extensions such as meshopt's lay out like them.
void find_ranges(Json& json, size_t buffer, std::vector<Json*>& ranges) {
    if (!json.is_structured()) return;
    if (member(json, "buffer") == buffer && member(json, "byteLength").is_number()) ranges.push_back(&json);
    for (auto child = json.begin(); child != json.end(); ++child) {
        if (json.is_array() || child.key() != "extras") find_ranges(*child, buffer, ranges);
    }
}

size_t start_of(const Json* range) { return range->value("byteOffset", size_t{0}); }
size_t end_of(const Json* range) { return start_of(range) + range->at("byteLength").get<size_t>(); }

}  // namespace

File::File(ByteView bytes) : is_binary(text_of(bytes).starts_with(magic)) {
    std::string_view text = text_of(bytes);
    if (text.starts_with("version https://git-lfs")) fail("a Git LFS pointer, not the model; run 'git lfs pull'");
    if (is_binary) {
        if (field(bytes, 4) != 2) fail("it is glTF {}, and texup reads glTF 2", field(bytes, 4));
        const size_t size = field(bytes, 8);
        if (size > text.size() || size < header_size) fail("the file is cut short");
        std::string_view rest = text.substr(header_size, size - header_size);
        text = take_chunk(rest);
        if (rest.size() >= chunk_header_size && rest.substr(4, 4) == binary_chunk) binary = take_chunk(rest);
        later_chunks = rest;
    }
    json = is_binary ? Json::parse(text, nullptr, false) : Json::parse(decoded_text(text), nullptr, false);
    if (json.is_discarded()) fail("not a glTF file: its JSON is damaged or missing");
    check_depth(json);
    const Json& version = member(member(json, "asset"), "version");
    if (!version.is_string() || !version.get<std::string>().starts_with('2')) fail("not a glTF 2 file");
}

void File::write(Sink& sink) const {
    if (!is_binary) return sink.write(bytes_of(json.dump(2) + "\n"));
    const std::string text = json.dump();
    const size_t size = header_size + chunk_header_size + in_words(text.size()) +
                        (binary ? chunk_header_size + in_words(binary->size()) : 0) + later_chunks.size();
    if (size > UINT32_MAX) fail("it would pass GLB's limit of 4 GB; --size or --format jpg makes it smaller");
    const auto write_word = [&](size_t value) {
        std::array<uint8_t, 4> word{};
        set_field(word, 0, value);
        sink.write(word);
    };
    const auto write_chunk = [&](std::string_view type, std::string_view chunk, char padding) {
        write_word(in_words(chunk.size()));
        sink.write(bytes_of(type));
        sink.write(bytes_of(chunk));
        sink.write(bytes_of(std::string(in_words(chunk.size()) - chunk.size(), padding)));
    };
    sink.write(bytes_of(magic));
    write_word(2);
    write_word(size);
    write_chunk(json_chunk, text, ' ');
    if (binary) write_chunk(binary_chunk, *binary, 0);
    sink.write(bytes_of(later_chunks));
}

// The old bytes are cut out where nothing else lies on them, and the new ones go to the end.
void replace_views(Json& json, size_t buffer, std::string& bytes, const std::map<size_t, std::string>& views) {
    constexpr size_t alignment = 16;  // that all that moves keeps
    std::vector<Json*> ranges;
    find_ranges(json, buffer, ranges);
    std::set<const Json*> replaced;
    for (const auto& [view, unused] : views) replaced.insert(&json["bufferViews"][view]);
    std::ranges::stable_sort(ranges, {}, start_of);
    std::string made;
    size_t copied = 0, reached = 0;
    for (size_t i = 0; i < ranges.size(); ++i) {
        const size_t start = start_of(ranges[i]), end = end_of(ranges[i]);
        if (end > bytes.size() || end < start) fail("a view lies outside buffer {}", buffer);
        if (start > 0) (*ranges[i])["byteOffset"] = start - (copied - made.size());
        if (replaced.contains(ranges[i]) && reached <= start &&
            (i + 1 == ranges.size() || start_of(ranges[i + 1]) >= end)) {
            made.append(bytes, copied, start - copied);
            copied = start + (end - start) / alignment * alignment;
        }
        reached = std::max(reached, end);
    }
    made.append(bytes, copied);
    for (const auto& [view, image] : views) {
        made.resize(in_words(made.size()));
        json["bufferViews"][view].update({{"byteOffset", made.size()}, {"byteLength", image.size()}});
        made += image;
    }
    json["buffers"][buffer]["byteLength"] = made.size();
    bytes = std::move(made);
}

}  // namespace texup::gltf
