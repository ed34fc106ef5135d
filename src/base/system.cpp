#include "base/system.hpp"

#include "base/error.hpp"

namespace texup {
namespace fs = std::filesystem;

// The system's own search would also take a module from the working folder, or from another release.
fs::path module_path(const fs::path& program, const std::string& name) {
    const char* named = std::getenv("TEXUP_MODULES");
    if (named && *named != 0 && exists(fs::absolute(named) / name)) return fs::absolute(named) / name;
    const fs::path folder = program.parent_path();
    for (const fs::path& place : {folder, folder / "texup", folder / TEXUP_MODULE_FOLDER}) {
        if (std::error_code absent; exists(place / name, absent)) return place / name;
    }
    fail("{} is missing", name);
}

fs::path real_path(const fs::path& path) {
    std::error_code problem;
    fs::path real = real_path(path, problem);
    if (problem) throw fs::filesystem_error("cannot find", path, problem);
    return real;
}

}  // namespace texup
