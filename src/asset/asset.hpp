#pragma once

#include <map>

#include "base/store.hpp"
#include "texture/use.hpp"

namespace texup {

enum class AssetType { none, model, pack };

// By the extension, in any letter case.
AssetType asset_type(const Path& name);

// A file that holds textures, or names them. It is read as a folder of its own name, and written with some replaced.
class Asset : public Store {
public:
    struct Member {
        Path name;
        Use use{};
    };

    // A file beside it that it needs.
    struct Link {
        // `host` is a buffer with images inside, which the asset writes anew.
        enum class Type { image, other, host };

        std::string uri;
        Path file;
        Type type;
        Use use{};
    };

    const std::vector<Member>& members() const { return members_; }
    const std::vector<Link>& links() const { return links_; }

    // What it holds or names, and must leave as it is.
    const std::vector<std::string>& notes() const { return notes_; }

    const Path& path() const { return path_; }
    Path path_of(const Path& name) const { return Path(path_) += "/" + name.string(); }

    uint64_t size(const Path& file) const override { return sizes_.contains(key(file)) ? sizes_.at(key(file)) : 0; }
    bool holds(const Path& folder, const Path& file) const override {
        return sizes_.contains(key(file)) && is_within(key(file), key(folder));
    }

    // Comes before any replace(). Fails if it is damaged, or if a member that is `wanted` is past the limits.
    virtual void prepare(const std::vector<Path>& /*wanted*/, const Path& /*output*/) {}

    // Threads may call it at once.
    virtual void replace(const Path& member, const std::string& extension, ByteView bytes) = 0;

    // Makes a link lead to `way`, from the output's folder.
    virtual void relink(const std::string& /*uri*/, const Path& /*way*/) {}

    // Writes the asset, or the host that `uri` names.
    virtual void write(Sink& sink, const std::string& uri) = 0;

protected:
    explicit Asset(Path path) : path_(std::move(path)) {}

    static Path key(const Path& file) { return tidied(file); }

    Path path_;
    std::vector<Member> members_;
    std::map<Path, uint64_t> sizes_;  // by key()
    std::vector<Link> links_;
    std::vector<std::string> notes_;
};

// It reads no file outside `root`. `store` must outlive it.
std::unique_ptr<Asset> open_model(const Store& store, const Path& path, const Path& root);
std::unique_ptr<Asset> open_pack(const Store& store, const Path& path);

// Fails for the extension of an image format that glTF does not allow.
void check_model_format(const std::string& extension);

// What the Wavefront and Minecraft files among `files` declare of the others.
std::vector<std::pair<Path, Use>> wavefront_uses(const Store& store, const std::vector<Path>& files);
std::vector<std::pair<Path, Use>> minecraft_uses(const Store& store, const std::vector<Path>& files);

}  // namespace texup
