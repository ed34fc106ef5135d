#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace texup {

// As in .gitignore, but in any letter case: `*`, `?` and `[a-z]` stay within a name, and `**` crosses folders. A
// pattern with no slash matches at any depth, and one that matches a folder matches all that is in it.
class Glob {
public:
    explicit Glob(const std::string& pattern);

    bool matches(const std::filesystem::path& relative) const { return matches_(relative.generic_string()); }

private:
    std::function<bool(const std::string&)> matches_;
};

bool any_matches(const std::vector<Glob>& globs, const std::filesystem::path& relative);

}  // namespace texup
