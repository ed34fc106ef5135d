#include "texture/naming.hpp"

#include <filesystem>
#include <regex>
#include <vector>

#include "base/names.hpp"

namespace texup {
namespace {

// Words, each between spaces.
struct Vocabulary {
    Role role;
    bool weak;
    std::string_view words;
};

constexpr std::array<Vocabulary, 10> vocabularies{{
    {Role::color, false,
     " albedo alb basecolor basecolour bc color colour col diffuse diff dif emission emissive emit d "},
    {Role::normal, false, " normal normals nor norm nrm nrml nml ddn ddna "},
    {Role::normal, true, " n nm local "},
    {Role::data, false,
     " ao ambientocclusion occlusion occ roughness rgh metalness metallic smoothness glossiness opacity specularlevel"
     " cavity curvature thickness anisotropy transmission "},
    {Role::packed, false,
     " arm orm rma mra mrao rmao ord metallicroughness occlusionroughnessmetallic metallicsmoothness maskmap splat flow"
     " flowmap "},
    {Role::data, true, " rough metal gloss spec specular mask alpha r m s "},
    {Role::height, false, " height displacement displace disp dem "},
    {Role::height, true, " bump depth elevation h "},
    {Role::labels, false, " id ids matid materialid objectid colorid idmask clown "},
    {Role::unknown, false,
     " k x gl dx ogl open opengl direct directx map tex texture lod udim jpg png exr tif tga u v "},
}};

// Split at punctuation, digits and camel case. Bytes beyond ASCII are letters.
std::vector<std::string_view> words_of(const std::string& stem) {
    const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
    const auto is_lower = [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
    std::vector<std::string_view> words;
    char before = ' ';
    for (const char& c : stem) {
        if (is_upper(c) || is_lower(c)) {
            if (!is_upper(before) && (is_upper(c) || !is_lower(before))) words.emplace_back(&c, 0);
            words.back() = {words.back().data(), words.back().size() + 1};
        }
        before = c;
    }
    return words;
}

const Vocabulary* look_up(const std::string& word) {
    for (const Vocabulary& vocabulary : vocabularies) {
        if (vocabulary.words.find(" " + word + " ") != std::string_view::npos) return &vocabulary;
    }
    for (const std::string_view tail : {"opengl", "directx", "gl", "dx", "map"}) {
        if (word.size() > tail.size() + 1 && word.ends_with(tail))
            return look_up(word.substr(0, word.size() - tail.size()));
    }
    return nullptr;
}

}  // namespace

NamedRole role_in_name(const std::string& file_name) {
    const std::string stem = std::filesystem::path(file_name).stem().string();
    const std::vector<std::string_view> words = words_of(stem);
    const auto subject = [&](size_t length) {
        const std::string start = lower_case(stem.substr(0, length));
        return start.substr(0, start.find_last_not_of("_-. ") + 1);
    };
    // Only the last word that is not a size or a convention counts: metal_plate is a colour.
    for (size_t i = words.size(); i-- > 0;) {
        size_t first = i > 0 ? i - 1 : 0;
        std::string word = lower_case(std::string(words[first]).append(words[i]));
        const Vocabulary* found = i > 0 && words[first].size() > 1 ? look_up(word) : nullptr;
        if (!found || found->role == Role::unknown) found = look_up(word = lower_case(std::string(words[first = i])));
        if (!found) break;
        if (found->role != Role::unknown)
            return {found->role, word, subject(words[first].data() - stem.data()), found->weak};
    }
    return {Role::unknown, "", subject(stem.size())};
}

std::string udim_suffix(const std::string& stem) {
    // After an underscore, 1024 and 1080 are far more often sizes.
    static const std::regex tile(R"((\.1(?!000)\d{3}|_10(?!00|24|80)\d{2}|[._]u\d{1,2}_v\d{1,2})$)");
    std::smatch match;
    return std::regex_search(stem, match, tile) ? match.str() : "";
}

}  // namespace texup
