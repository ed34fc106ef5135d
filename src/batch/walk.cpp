#include "batch/walk.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "base/error.hpp"
#include "batch/journal.hpp"
#include "io/read.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

// A folder to list, and the way to it.
struct Visit {
    Path folder, relative;
    std::vector<Path> open{};                                           // the real paths of the folders above it
    std::vector<std::pair<Path, std::shared_ptr<Journal>>> journals{};  // of those that have received output
};

// Links wait until all that is nearer has been listed, and each is followed once. Folders that link to each other would
// otherwise be listed by every route between them.
struct Walk {
    bool converts;
    Path skipped;  // empty until the output folder exists
    std::deque<Visit> links{};
    std::set<Path> followed{};
    std::vector<Entry> entries{};

    void visit(Visit here) {
        try {
            const Path real = real_path(here.folder);
            const std::vector<Path>& open = here.open;
            if (std::ranges::any_of(open, [&](const Path& outer) { return is_within(outer, real); })) return;
            if (!open.empty() && !skipped.empty() && is_within(real, skipped) && !is_within(open[0], skipped)) return;
            if (!open.empty() && converts && fs::exists(here.folder / Journal::folder_name))
                here.journals.emplace_back(here.relative, std::make_shared<Journal>(here.folder));
            here.open.push_back(real);
            std::vector<fs::directory_entry> children{fs::directory_iterator(here.folder), {}};
            std::ranges::sort(
                children, {}, [](const fs::directory_entry& child) -> const auto& { return child.path().native(); });
            for (const fs::directory_entry& child : children) add(child, here);
        } catch (const fs::filesystem_error& error) {
            entries.push_back({here.folder, here.relative, "cannot list: " + error.code().message()});
        }
    }

    void add(const fs::directory_entry& child, const Visit& parent) {
        const Path name = child.path().filename(), relative = parent.relative / name;
        if (name == Journal::folder_name || is_temporary(name)) return;
        if (std::error_code broken_link; child.is_directory(broken_link)) {
            const Visit inner{child, relative, parent.open, parent.journals};
            if (!child.is_symlink()) return visit(inner);
            if (followed.insert(parent.open.back() / name).second) links.push_back(inner);
            return;
        }
        for (const auto& [top, journal] : parent.journals) {
            if (journal->wrote(relative.lexically_relative(top))) return;
        }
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

std::vector<Entry> walk(const Path& folder, const Path& skipped) {
    std::error_code absent;
    Walk state{!skipped.empty(), skipped.empty() ? Path() : real_path(skipped, absent)};
    state.visit({folder, {}});
    const bool has_links = !state.links.empty();
    for (; !state.links.empty(); state.links.pop_front()) state.visit(state.links.front());
    if (has_links) std::ranges::sort(state.entries, {}, &Entry::relative);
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
