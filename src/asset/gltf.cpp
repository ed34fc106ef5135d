#include "asset/gltf.hpp"

#include <mutex>

#include "asset/uri.hpp"
#include "base/names.hpp"
#include "io/codec.hpp"

namespace texup {
namespace gltf {
namespace {

// Empty for a format that glTF does not allow.
std::string mime_type(Format format) {
    const std::string name = format ? lower_case(format->name) : "";
    return name == "png" || name == "jpeg" || name == "webp" ? "image/" + name : "";
}

std::string uri_in(const Json& json) { return json.value("uri", ""); }

class Model : public Asset {
public:
    Model(const Store& store, const Path& path, Path root)
        : Asset(path), store_(store), root_(std::move(root)), file_(store.read(path)) {
        const std::vector<Use> uses = uses_of(file_.json, path.string());
        for (size_t i = 0; i < uses.size(); ++i) add_image(i, uses[i]);
        for (size_t i = 0; i < member(file_.json, "buffers").size(); ++i) {
            const std::string uri = uri_in(file_.json["buffers"].at(i));
            const bool is_host = std::ranges::count(images_, std::optional(i),
                                                    [](const auto& image) { return image.second.buffer; }) > 0;
            if (!uri.empty() && !uri.starts_with("data:"))
                add_link(fmt::format("buffer {}", i), uri, is_host ? Link::Type::host : Link::Type::other, {});
        }
    }

    std::unique_ptr<std::istream> open(const Path& file) const override {
        return std::make_unique<std::istringstream>(images_.at(key(file)).bytes);
    }

    void replace(const Path& name, const std::string& extension, ByteView bytes) override {
        check_model_format(extension);
        Image& image = images_.at(key(name));
        image.bytes = text_of(bytes);
        image.made = format_named_by("*" + extension);
    }

    void relink(const std::string& uri, const Path& way) override {
        if (way.extension() != path_in_uri(uri).extension()) check_model_format(way.extension().string());
        if (way != path_in_uri(uri).lexically_normal()) ways_[uri] = way;
    }

    void write(Sink& sink, const std::string& uri) override {
        std::call_once(finished_, [this] { finish(); });
        if (uri.empty()) return file_.write(sink);
        sink.write(bytes_of(*buffers_.at(hosts_.at(uri))));
    }

private:
    // One that lies in a view or a data URI.
    struct Image {
        std::vector<size_t> indices;  // several may share a view
        std::optional<size_t> view, buffer;
        std::string bytes;
        Format made = nullptr;
    };

    // Empty if it is to be left alone.
    Path file_of(const std::string& uri) const {
        const Path relative = path_in_uri(uri), file = key(path_.parent_path() / relative);
        const Path way = way_to(file, root_);
        const bool is_inside = !relative.empty() && !way.empty() && *way.begin() != "..";
        return is_inside && store_.holds(root_, file) ? file : Path();
    }

    void add_link(const std::string& what, const std::string& uri, Link::Type type, const Use& use) {
        constexpr size_t most_shown = 200;
        if (const Path file = file_of(uri); !file.empty()) return links_.push_back({uri, file, type, use});
        notes_.push_back(
            fmt::format("{} is left as it is: '{}' is no file inside the input's folder; if it lies nearby, give a "
                        "folder that holds both",
                        what, uri.substr(0, most_shown)));
    }

    const std::optional<std::string>& buffer(size_t index) {
        const auto [place, is_new] = buffers_.try_emplace(index);
        if (!is_new) return place->second;
        const std::string uri = uri_in(file_.json.at("buffers").at(index));
        place->second = uri.empty() && index == 0 ? file_.binary : bytes_in_uri(uri);
        if (const Path file = place->second ? Path() : file_of(uri); !file.empty()) {
            place->second = text_of(store_.read(file));
            hosts_[uri] = index;
        }
        return place->second;
    }

    void add_image(size_t index, const Use& use) {
        const Json& json = file_.json["images"].at(index);
        const std::string what = fmt::format("image {}", index), uri = uri_in(json);
        const std::string unread = what + " is kept as it is: it is no PNG, JPEG or WebP";
        Image image;
        if (json.contains("bufferView")) {
            image.view = json["bufferView"];
            if (const auto shared = views_.find(*image.view); shared != views_.end()) {
                members_[shared->second].use.add(use);
                return images_[key(path_of(members_[shared->second].name))].indices.push_back(index);
            }
            const Json& view = file_.json.at("bufferViews").at(*image.view);
            const std::optional<std::string>& whole = buffer(image.buffer.emplace(view.at("buffer")));
            if (!whole) return notes_.push_back(what + " is left as it is: its buffer cannot be read");
            const size_t start = view.value("byteOffset", size_t{0}), length = view.at("byteLength");
            if (start > whole->size() || length > whole->size() - start) fail("{} lies outside its buffer", what);
            image.bytes = whole->substr(start, length);
        } else if (std::optional<std::string> bytes = bytes_in_uri(uri)) {
            image.bytes = std::move(*bytes);
        } else {
            const bool is_known = !mime_type(format_named_by(path_in_uri(uri))).empty();
            if (!is_known && !file_of(uri).empty()) notes_.push_back(unread);
            return add_link(what, uri, is_known ? Link::Type::image : Link::Type::other, use);
        }
        const Format format = format_signed_by(bytes_of(image.bytes));
        if (mime_type(format).empty()) return notes_.push_back(unread);
        std::string name = json.value("name", "");
        std::erase_if(name, [](char letter) { return letter == '/' || letter == '\\' || letter == 0; });
        if (image.view) views_[*image.view] = members_.size();
        members_.push_back({fmt::format("{}-{}{}", index, name.empty() ? "image" : name, format->extensions[0]), use});
        image.indices = {index};
        sizes_[key(path_of(members_.back().name))] = image.bytes.size();
        images_[key(path_of(members_.back().name))] = std::move(image);
    }

    void finish() {
        Json& json = file_.json;
        std::map<size_t, bool> is_webp;
        const auto set_format = [&](size_t index, Format format) {
            if (json["images"][index].contains("mimeType")) json["images"][index]["mimeType"] = mime_type(format);
            is_webp[index] = mime_type(format) == "image/webp";
        };
        std::map<size_t, std::map<size_t, std::string>> views;  // by their buffers
        for (auto& [name, image] : images_) {
            if (!image.made) continue;
            for (const size_t index : image.indices) set_format(index, image.made);
            if (image.view && image.buffer) {
                views[*image.buffer][*image.view] = std::move(image.bytes);
            } else {
                json["images"][image.indices[0]]["uri"] = data_uri(mime_type(image.made), bytes_of(image.bytes));
            }
        }
        for (const auto& [index, replaced] : views) {
            std::string& bytes = *buffers_.at(index);
            replace_views(json, index, bytes, replaced);
            const std::string uri = uri_in(json["buffers"][index]);
            if (uri.empty())
                file_.binary = std::move(bytes);
            else if (!hosts_.contains(uri))
                json["buffers"][index]["uri"] = data_uri("application/octet-stream", bytes_of(bytes));
        }
        for (const std::string list : {"images", "buffers"}) {
            for (size_t i = 0; i < member(json, list.c_str()).size(); ++i) {
                const auto way = ways_.find(uri_in(json[list][i]));
                if (way == ways_.end()) continue;
                json[list][i]["uri"] = uri_of(way->second);
                const Format format = format_named_by(way->second);
                if (list == "images" && !mime_type(format).empty()) set_format(i, format);
            }
        }
        declare_webp(json, is_webp);
    }

    const Store& store_;
    Path root_;
    File file_;
    std::map<Path, Image> images_;                          // by key()
    std::map<size_t, size_t> views_;                        // the member that each is
    std::map<size_t, std::optional<std::string>> buffers_;  // that images lie in; empty if they cannot be read
    std::map<std::string, size_t> hosts_;                   // those that are files, by URI
    std::map<std::string, Path> ways_;
    std::once_flag finished_;
};

}  // namespace
}  // namespace gltf

std::unique_ptr<Asset> open_model(const Store& store, const Path& path, const Path& root) try {
    return std::make_unique<gltf::Model>(store, path, root);
} catch (const gltf::Json::exception& error) {
    const std::string_view cause = error.what();
    fail("not a valid glTF file: {}", cause.substr(cause.find(' ') + 1));
}

void check_model_format(const std::string& extension) {
    if (!extension.empty() && gltf::mime_type(format_named_by("*" + extension)).empty())
        fail("glTF does not allow {} images; give --format png, jpg or webp", extension);
}

}  // namespace texup
