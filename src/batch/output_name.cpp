#include "batch/output_name.hpp"

#include <regex>

#include "base/names.hpp"
#include "io/codec.hpp"
#include "texture/naming.hpp"

namespace texup {

namespace {

bool is_read_only(const Path& name) { return format_named_by(name) && !format_named_by(name)->is_writable(); }

// Engines look for a UDIM tile's number, and a nine-patch's ".9", just before the extension.
std::string kept_ending(const std::string& stem) { return stem.ends_with(".9") ? ".9" : udim_suffix(stem); }

}  // namespace

Path marked(const Path& name, const std::string& mark) {
    std::string stem = name.stem().string();
    stem.insert(stem.size() - kept_ending(stem).size(), mark);
    return name.parent_path() / (stem + name.extension().string());
}

Path marked_folder(const Path& folder, const std::string& mark) {
    Path named = tidied(folder);
    if (!named.has_filename()) named = named.parent_path();
    if (named.filename() == "." || named.filename() == "..") named = real_path(folder);
    return named += mark;
}

Path writable_name(const Path& name, const Path& input, const std::string& extension) {
    if (!extension.empty()) return Path(name).replace_extension(extension);
    if (!is_read_only(name)) return name;
    if (format_named_by(name)->is_guest)
        return Path(name) += lower_case(name.extension().string()) == ".pfm" ? ".exr" : ".png";
    constexpr size_t depth_offset = 23;
    std::array<char, depth_offset + 1> header{};
    if (std::error_code reported_later; is_regular_file(input, reported_later))
        std::ifstream(input, std::ios::binary).read(header.data(), header.size());
    return Path(name) += header[depth_offset] == 32 ? ".exr" : ".png";
}

std::pair<Path, bool> unmarked(const Path& path, const std::set<std::string>& marks) {
    static const std::regex reference(R"(\.(bilinear|bicubic|lanczos)$)");
    const std::string stem = (is_read_only(path.stem()) ? path.stem() : path).stem().string(), tile = kept_ending(stem);
    const std::string marked = std::regex_replace(stem.substr(0, stem.size() - tile.size()), reference, "");
    std::set<std::string> known{"_2x", "_4x", "_8x"};
    known.insert(marks.begin(), marks.end());
    for (const std::string& mark : known) {
        if (marked.ends_with(mark))
            return {path.parent_path() / (marked.substr(0, marked.size() - mark.size()) + tile), true};
    }
    return {path.parent_path() / stem, false};
}

}  // namespace texup
