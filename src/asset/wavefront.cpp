#include "asset/asset.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace texup {
namespace {

// A bump map that is grey is a height, which the evidence finds.
const std::map<std::string, Kind> statements{
    {"map_kd", Kind::color}, {"map_ka", Kind::color},    {"map_ks", Kind::color}, {"map_ke", Kind::color},
    {"norm", Kind::normal},  {"map_bump", Kind::normal}, {"bump", Kind::normal},  {"map_kn", Kind::normal},
    {"map_ns", Kind::data},  {"map_d", Kind::data},      {"disp", Kind::data},    {"map_disp", Kind::data},
    {"map_pr", Kind::data},  {"map_pm", Kind::data},     {"map_ps", Kind::data},  {"map_refl", Kind::data}};

// Files by their paths in lower case, because such files are mostly written on Windows.
using Files = std::map<std::string, Path>;

std::string folded(const Path& path) { return lower_case(path.lexically_normal().generic_string()); }

// Options come first and a name may have spaces, so the longest end of the line that names a file is taken. Exporters
// often write a path of the artist's machine, whose last part lies beside the model.
Path file_in(std::string line, const Path& folder, const Files& files) {
    std::ranges::replace(line, '\\', '/');
    std::erase(line, '"');
    line.erase(line.find_last_not_of(" \t") + 1);
    for (size_t gap = 0; (gap = line.find_first_of(" \t/", gap)) != std::string::npos;) {
        if (const auto found = files.find(folded(folder / line.substr(++gap))); found != files.end())
            return found->second;
    }
    return {};
}

void read_materials(const std::string& text, const Path& path, const Files& files,
                    std::vector<std::pair<Path, Use>>& uses) {
    constexpr size_t longest_line = 4096;
    std::vector<std::pair<Path, Use>> masks;
    std::istringstream lines(text);
    std::string material;
    for (std::string word, rest; lines >> word && std::getline(lines, rest);) {
        if (word == "newmtl") material = path.string() + rest;
        const auto statement = statements.find(lower_case(word));
        if (statement == statements.end() || rest.size() > longest_line) continue;
        Use use;
        use.says = fmt::format("{} in {}", word, path.filename().string());
        use.material = material;
        use.kind = statement->second;
        if (rest.find("-clamp on") != std::string::npos) use.edge_x = use.edge_y = Edge::clamp;
        const Path file = file_in(rest, path.parent_path(), files);
        if (!file.empty()) (statement->first == "map_d" ? masks : uses).emplace_back(file, use);
    }
    // A colour map that is its own mask gives its alpha.
    for (const auto& [file, mask] : masks) {
        bool is_color = false;
        for (auto& [other, use] : uses) {
            if (other != file || use.kind != Kind::color) continue;
            is_color = true;
            use.alpha = AlphaUse::coverage;
        }
        if (!is_color) uses.emplace_back(file, mask);
    }
}

}  // namespace

std::vector<std::pair<Path, Use>> wavefront_uses(const Store& store, const std::vector<Path>& files) {
    std::vector<std::pair<Path, Use>> all;
    Files known;
    for (const Path& path : files) {
        if (lower_case(path.extension().string()) != ".mtl") continue;
        if (known.empty()) {
            for (const Path& file : files) known[folded(file)] = file;
        }
        std::vector<std::pair<Path, Use>> uses;
        try {
            read_materials(decoded_text(text_of(store.read(path))), path, known, uses);
        } catch (const Error&) {
            continue;  // other programs use the extension too
        }
        all.insert(all.end(), uses.begin(), uses.end());
    }
    return all;
}

}  // namespace texup
