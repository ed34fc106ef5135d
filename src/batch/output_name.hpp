#pragma once

#include <set>

#include "base/file.hpp"

namespace texup {

// With `mark` before the extension, and before a UDIM tile's number, where engines look for it.
Path marked(const Path& name, const std::string& mark);

// The folder beside this one, whose name ends in `mark`.
Path marked_folder(const Path& folder, const std::string& mark);

// With `extension` if that is not empty. A format that cannot be written otherwise gains a second extension.
Path writable_name(const Path& name, const Path& input, const std::string& extension);

// The path less its extensions and its marks ("_2x", ".lanczos"), and whether it had a mark. Other numbers may be part
// of an artist's name for it, so they count only if they are among `marks`.
std::pair<Path, bool> unmarked(const Path& path, const std::set<std::string>& marks = {});

}  // namespace texup
