#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace texup {

// As in .gitignore, but in any letter case: `*`, `?` and `[a-z]` stay within a name, and `**` crosses folders. A
// pattern with no slash matches at any depth, and one that matches a folder matches all that is in it. `{a,b}` is
// either.
class Glob {
public:
    explicit Glob(const std::string& pattern);

    bool matches(const std::filesystem::path& relative) const { return matches_(relative.generic_string()); }

    const std::string& pattern() const { return pattern_; }
    bool is_negated() const { return pattern_.starts_with('!'); }

private:
    std::string pattern_;
    std::function<bool(const std::string&)> matches_;
};

// The last that matches decides, and one that starts with `!` takes a file back out.
bool any_matches(const std::vector<Glob>& globs, const std::filesystem::path& relative);

}  // namespace texup
