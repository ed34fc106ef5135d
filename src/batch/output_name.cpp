#include "batch/output_name.hpp"

#include <regex>

#include "io/format.hpp"
#include "texture/naming.hpp"

namespace texup {

Path marked(const Path& name, const std::string& mark) {
    std::string stem = name.stem().string();
    stem.insert(stem.size() - udim_suffix(stem).size(), mark);
    return name.parent_path() / (stem + name.extension().string());
}

Path writable_name(const Path& name, const Path& input, const std::string& extension) {
    if (!extension.empty()) return Path(name).replace_extension(extension);
    if (format_named_by(name) != Format::psd) return name;
    constexpr size_t depth_offset = 23;
    std::array<char, depth_offset + 1> header{};
    if (std::error_code reported_later; is_regular_file(input, reported_later))
        std::ifstream(input, std::ios::binary).read(header.data(), header.size());
    return Path(name) += header[depth_offset] == 32 ? ".exr" : ".png";
}

std::pair<Path, bool> unmarked(const Path& path) {
    static const std::regex mark(R"(_[248]x(\.(bilinear|bicubic|lanczos))?$)");
    const std::string stem = (format_named_by(path.stem()) == Format::psd ? path.stem() : path).stem().string(),
                      tile = udim_suffix(stem);
    const std::string bare = std::regex_replace(stem.substr(0, stem.size() - tile.size()), mark, "") + tile;
    return {path.parent_path() / bare, bare != stem};
}

}  // namespace texup
