#include "batch/walk.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "batch/journal.hpp"
#include "io/read.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

struct Walk {
    bool converts;
    Path skipped;            // empty until the output folder exists
    std::vector<Path> open;  // the real paths of the folders being listed
    std::vector<Entry> entries;

    void visit(const Path& folder, const Path& relative) {
        try {
            const Path real = fs::canonical(folder);
            if (std::ranges::any_of(open, [&](const Path& outer) { return is_within(outer, real); })) return;
            if (!open.empty() && !skipped.empty() && is_within(real, skipped) && !is_within(open[0], skipped)) return;
            if (!open.empty() && converts && fs::exists(folder / Journal::folder_name)) return;
            std::vector<fs::directory_entry> children{fs::directory_iterator(folder), {}};
            std::ranges::sort(
                children, {}, [](const fs::directory_entry& child) -> const auto& { return child.path().native(); });
            open.push_back(real);
            for (const fs::directory_entry& child : children) add(child, relative / child.path().filename());
            open.pop_back();
        } catch (const fs::filesystem_error& error) {
            entries.push_back({folder, relative, "cannot list: " + error.code().message()});
        }
    }

    void add(const fs::directory_entry& child, const Path& relative) {
        if (relative.filename() == Journal::folder_name || is_temporary(relative)) return;
        std::error_code broken_link;
        if (child.is_directory(broken_link)) return visit(child, relative);
        entries.push_back({child, relative, ""});
    }
};

bool can_be_read(const Path& path) try {
    read_document(path);
    return true;
} catch (const Error&) {
    return false;
}

}  // namespace

bool Entry::is_texture() const { return format_named_by(path) && !path.filename().string().starts_with("._"); }

bool is_within(const Path& path, const Path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::vector<Entry> walk(const Path& folder, const Path& skipped) {
    std::error_code absent;
    Walk state{!skipped.empty(), skipped.empty() ? Path() : fs::canonical(skipped, absent), {}, {}};
    state.visit(folder, {});
    return std::move(state.entries);
}

std::vector<Entry> textures_in(const std::vector<Path>& inputs) {
    std::vector<Entry> textures;
    for (const Path& input : inputs) {
        if (std::error_code reported_on_reading; !fs::is_directory(input, reported_on_reading)) {
            textures.push_back({input, input.filename(), ""});
            continue;
        }
        const size_t before = textures.size();
        for (const Entry& entry : walk(input)) {
            if (!entry.error.empty()) fail("{}: {}", entry.path.string(), entry.error);
            if (entry.is_texture() && (!format_named_by(entry.path)->is_guest || can_be_read(entry.path)))
                textures.push_back(entry);
        }
        if (textures.size() == before) fail("{}: no textures in this folder", input.string());
    }
    return textures;
}

}  // namespace texup
