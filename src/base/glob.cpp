#include "base/glob.hpp"

#include <algorithm>
#include <regex>

#include "base/error.hpp"

namespace texup {
namespace {

std::string to_regex(std::string_view glob) {
    std::string regex;
    const auto take = [&](size_t count, std::string_view text) {
        regex += text;
        glob.remove_prefix(count);
    };
    for (int braces = 0; !glob.empty();) {
        if (glob.starts_with("**/")) {
            take(3, "(?:[^/]*/)*");
        } else if (glob.starts_with("**")) {
            take(2, "[\\s\\S]*");
        } else if (glob[0] == '*' || glob[0] == '?') {
            take(1, glob[0] == '*' ? "[^/]*" : "[^/\x80-\xbf][\x80-\xbf]*");  // one character of UTF-8
        } else if (const size_t end = glob.find(']', 2); glob[0] == '[' && end != std::string_view::npos) {
            take(end + 1,
                 glob[1] == '!' ? "[^" + std::string(glob.substr(2, end - 1)) : std::string(glob.substr(0, end + 1)));
        } else if (glob[0] == '{' && glob.substr(0, glob.find('}')).find(',') != std::string_view::npos &&
                   glob.find('}') != std::string_view::npos) {
            ++braces;
            take(1, "(?:");
        } else if (braces > 0 && (glob[0] == ',' || glob[0] == '}')) {
            braces -= glob[0] == '}';
            take(1, glob[0] == ',' ? "|" : ")");
        } else if (glob[0] == '\\') {
            take(glob.starts_with("\\\\") ? 2 : 1, "/");  // as typed on Windows, and doubled in a quoted string
        } else {
            take(1, (std::string_view("^$.+(){}|[]").find(glob[0]) == std::string_view::npos ? "" : "\\") +
                        std::string(1, glob[0]));
        }
    }
    return regex;
}

}  // namespace

Glob::Glob(const std::string& pattern) : pattern_(pattern) {
    std::string_view glob = std::string_view(pattern).substr(is_negated() ? 1 : 0);
    if (glob.ends_with('/') || glob.ends_with('\\')) glob.remove_suffix(1);
    const bool anchored = glob.find_first_of("/\\") != std::string_view::npos;
    glob.remove_prefix(glob.starts_with("./") ? 2 : glob.starts_with('/') ? 1 : 0);
    try {
        const std::regex regex((anchored ? "^" : "(?:^|/)") + to_regex(glob) + "(?:/|$)", std::regex::icase);
        matches_ = [regex](const std::string& path) { return std::regex_search(path, regex); };
    } catch (const std::regex_error&) {
        fail<UsageError>("'{}' is not a valid glob", pattern);
    }
}

bool any_matches(const std::vector<Glob>& globs, const std::filesystem::path& relative) {
    const auto last =
        std::find_if(globs.rbegin(), globs.rend(), [&](const Glob& glob) { return glob.matches(relative); });
    return last != globs.rend() && !last->is_negated();
}

}  // namespace texup
