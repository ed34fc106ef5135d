#pragma once

#include <map>
#include <mutex>
#include "base/store.hpp"
#include "io/document.hpp"

namespace texup {

// Files that belong together: the maps of a material, the frames of a flipbook, the faces of a sky, or a texture and
// its mips. Names only suggest one. Whether it is one is found from the pixels, once, when a member is first done.
class Family {
public:
    enum class Bond { material, flipbook, sky, mips };

    // A family of mips has its top first.
    Family(const Store& store, Bond bond, std::vector<Path> members)
        : store_(store), bond_(bond), members_(std::move(members)) {}

    struct Place {
        Kinship kinship;
        std::optional<Size> top;  // of the chain of mips that it is level `level` of
        int level = 0;
        std::string fingerprint;  // changes with any of that
    };
    Place place_of(const Path& member);

    // Changes whenever a member may have. It reads none of them.
    const std::string& stamp();

    // What was decoded to find the places, so that it need not be decoded again. Each is handed out once.
    std::optional<Document> take(const Path& member, const ReadOptions& options);

    // Says that a member will be asked for, and that it will be no longer. Documents are held only between the two.
    void expect(const Path& member);
    void release(const Path& member);

private:
    void examine();

    const Store& store_;
    Bond bond_;
    std::vector<Path> members_;
    std::mutex mutex_;
    std::string stamp_;
    std::optional<std::map<Path, Place>> places_;
    std::map<Path, std::optional<Document>> held_;
};

// The family that each file's name suggests, among files of its own folder. Where `material_of` names one, that holds.
std::map<Path, std::shared_ptr<Family>> find_families(const Store& store, const std::vector<Path>& files,
                                                      const std::function<std::string(const Path&)>& material_of);

}  // namespace texup
