#pragma once

#include "base/store.hpp"

namespace texup {

struct Entry {
    Path path;
    Path relative;      // to the folder that was walked
    std::string error;  // if it is a folder that cannot be listed

    // By its name. macOS leaves a "._rock.png" beside rock.png, which is not one.
    bool is_texture() const;
};

// Every file below `folder`, sorted. Follows links, but not into a loop, nor into `skipped`, an output folder.
// With one, it leaves out the files that other runs wrote too.
std::vector<Entry> walk(const Path& folder, const Path& skipped = {});

// Each file among `inputs`, and the textures below each folder. A folder without any is an error.
std::vector<Entry> textures_in(const std::vector<Path>& inputs);

}  // namespace texup
