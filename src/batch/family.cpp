#include "batch/family.hpp"
#include <numeric>
#include <regex>
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "io/read.hpp"
#include "texture/naming.hpp"
#include "texture/tiling.hpp"

namespace texup {
namespace {

// The N of x_mipN.png, or 0.
int mip_level(const Path& file) {
    const std::string stem = lower_case(file.stem().string());
    const size_t digits = stem.find_last_not_of("0123456789") + 1;
    return stem.size() > digits && stem.size() <= digits + 2 && stem.substr(0, digits).ends_with("_mip")
               ? std::stoi(stem.substr(digits))
               : 0;
}

// What the names of such a family have in common, if this could be one of them.
std::optional<std::string> family_name(const Path& file, Family::Bond bond) {
    static const std::regex face(
        "(.*?)(rt|lf|ft|bk|up|dn|right|left|front|back|top|bottom|down|north|south|east|west|[pn][xyz]|(pos|neg)_?[xyz]"
        "|[xyz]_?(pos|neg))");
    const std::string stem = lower_case(file.stem().string()), extension = lower_case(file.extension().string());
    const std::string unnumbered = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
    if (bond == Family::Bond::mips)
        return (unnumbered.ends_with("_mip") ? unnumbered.substr(0, unnumbered.size() - 4) : stem) + extension;
    if (!udim_suffix(stem).empty()) return std::nullopt;
    if (bond == Family::Bond::material) return role_in_name(file.filename().string()).subject;
    if (bond == Family::Bond::flipbook)
        return unnumbered.empty() || unnumbered == stem ? std::nullopt : std::optional(unnumbered + extension);
    std::smatch match;
    return std::regex_match(stem, match, face) ? std::optional(match.str(1) + extension) : std::nullopt;
}

// As much of a picture as its family needs. It has no size if it could not be read.
struct Member {
    Size size;
    std::array<int, 2> votes{};  // for wrapping each axis: 1, -1, or 0 if its borders are too plain to tell
    Planes thumbnail;
    Image whole;

    Member() = default;
    Member(const Image& image, bool keeps_whole) : size(image.size()), whole(keeps_whole ? image : Image()) {
        for (const Axis axis : {Axis::x, Axis::y}) {
            const bool tiles = tiles_along(image, axis, 0, image.colors + image.has_alpha);
            votes[axis == Axis::y] = !tiles ? -1 : has_plain_border(image, axis) ? 0 : 1;
        }
        constexpr int side = 16;
        thumbnail.assign(image.channels, Plane(side, side));
        for (const Rect& at : tiles_of({0, 0, side, side}, 1)) {
            const Planes part = load(image, {at.x * size.width / side, at.y * size.height / side, 4, 4});
            for (size_t c = 0; c < part.size(); ++c)
                thumbnail[c].at(at.x, at.y) = std::accumulate(part[c].values().begin(), part[c].values().end(), 0.0F);
        }
    }
};

// Wrapping a texture that does not tile does more harm than mirroring one that does.
Edges common_edges(std::span<const Member> members) {
    const auto edge = [&](size_t axis) {
        int balance = 0;
        for (const Member& member : members) balance += member.votes[axis];
        return balance > 0 ? Edge::wrap : Edge::mirror;
    };
    return {edge(0), edge(1)};
}

// Numbered files are as often unrelated walls. A frame is nearer to the next than to its own picture, shifted.
bool are_frames(std::span<const Member> members) {
    double to_next = 0, to_shifted = 0;
    for (size_t i = 0; i + 1 < members.size(); ++i) {
        const Member &own = members[i], &next = members[i + 1];
        if (own.size != next.size || own.thumbnail.size() != next.thumbnail.size()) return false;
        for (size_t c = 0; c < own.thumbnail.size(); ++c) {
            const Plane& plane = own.thumbnail[c];
            for (size_t k = 0; k < plane.size(); ++k) {
                to_next += std::abs(plane[k] - next.thumbnail[c][k]);
                to_shifted += std::abs(plane[k] - plane[(k + plane.size() / 3) % plane.size()]);
            }
        }
    }
    constexpr double clearly_nearer = 0.7;
    return to_next < clearly_nearer * to_shifted;
}

void share_borders(std::span<const Member> members, std::span<Family::Place> places) {
    std::vector<const Image*> faces;
    for (const Member& member : members) {
        const Image &face = member.whole, &first = members[0].whole;
        if (face.width < 2 || face.width != face.height || face.size() != first.size() ||
            face.channels != first.channels || face.depth != first.depth)
            return;
        faces.push_back(&face);
    }
    std::vector<Borders> borders = matched_borders(faces);
    // The sides of a crate may have such names too, and each tile alone.
    size_t matched = 0, tiling = 0;
    for (size_t i = 0; i < faces.size(); ++i) {
        matched += std::ranges::count_if(borders[i], [](const Image& border) { return border.height > 0; });
        tiling += members[i].votes == std::array{1, 1};
    }
    if (matched < 2 * faces.size() || 2 * tiling > faces.size()) return;
    for (size_t i = 0; i < faces.size(); ++i)
        places[i].kinship = {"the sky's other faces", Edges{}, std::make_shared<Borders>(std::move(borders[i]))};
}

void share_top(std::span<const Path> files, std::span<const Member> members, std::span<Family::Place> places) {
    const Size top = members[0].size;
    for (size_t i = 1; i < members.size() && mip_level(files[0]) == 0; ++i) {
        const int level = std::min(mip_level(files[i]), 30);
        if (members[i].size != Size{std::max(top.width >> level, 1), std::max(top.height >> level, 1)}) continue;
        places[i] = {{"the top of its mips", common_edges(members.first(1)), nullptr}, top, level, ""};
        places[0].kinship = places[i].kinship;
    }
}

std::string fingerprint_of(const Family::Place& place) {
    std::string text;
    if (const std::optional<Edges>& edges = place.kinship.edges) text += name_of(edges->x) + name_of(edges->y);
    if (place.top) text += fmt::format("{}x{}", place.top->width, place.top->height);
    for (size_t i = 0; place.kinship.borders && i < 4; ++i) text += hash_of((*place.kinship.borders)[i].bytes);
    return text;
}

}  // namespace

Family::Place Family::place_of(const Path& member) {
    const std::lock_guard lock(mutex_);
    if (!places_) examine();
    return places_->contains(member) ? places_->at(member) : Place{};
}

const std::string& Family::stamp() {
    const std::lock_guard lock(mutex_);
    if (!stamp_.empty()) return stamp_;
    for (const Path& member : members_) stamp_ += member.filename().string() + file_stamp(member);
    return stamp_ = hash_of(bytes_of(stamp_));
}

std::optional<Document> Family::take(const Path& member, const ReadOptions& options) {
    const std::lock_guard lock(mutex_);
    const auto found = held_.find(member);
    if (found == held_.end() || !found->second) return std::nullopt;
    for (const Part& part : found->second->parts) options.on_layout(part.image);
    return std::exchange(found->second, std::nullopt);
}

void Family::expect(const Path& member) { held_[member]; }

void Family::release(const Path& member) {
    const std::lock_guard lock(mutex_);
    held_.erase(member);
}

void Family::examine() {
    constexpr size_t most_held = size_t{256} << 20;
    std::vector<Member> members(members_.size());
    size_t held = 0;
    std::mutex mutex;
    parallel_for(static_cast<int>(members.size()), [&](int i) {
        std::optional<Document> document;
        try {
            document = read_document(*store_.open(members_[i]), {.name = members_[i].filename().string()});
        } catch (const Error&) {
            return;  // its own job reports that
        }
        if (document->parts.size() == 1 && document->orientation == 1)
            members[i] = Member(document->parts[0].image, bond_ == Bond::sky);
        const std::lock_guard lock(mutex);
        if (held_.contains(members_[i]) && (held += document->parts[0].image.bytes.size()) <= most_held)
            held_[members_[i]] = std::move(document);
    });
    std::vector<Place> places(members.size());
    if (bond_ == Bond::sky) {
        share_borders(members, places);
    } else if (bond_ == Bond::mips) {
        share_top(members_, members, places);
    } else if (bond_ == Bond::material || are_frames(members)) {
        const Kinship kinship{bond_ == Bond::material ? "the material's maps" : "the flipbook's frames",
                              common_edges(members), nullptr};
        for (Place& place : places) place.kinship = kinship;
    }
    places_.emplace();
    for (size_t i = 0; i < places.size(); ++i) {
        places[i].fingerprint = fingerprint_of(places[i]);
        places_->emplace(members_[i], std::move(places[i]));
    }
}

std::map<Path, std::shared_ptr<Family>> find_families(const Store& store, const std::vector<Path>& files,
                                                      const std::function<std::string(const Path&)>& material_of) {
    constexpr size_t most_members = 1024;
    std::map<Path, std::shared_ptr<Family>> families;
    for (const Family::Bond bond :
         {Family::Bond::mips, Family::Bond::sky, Family::Bond::material, Family::Bond::flipbook}) {
        std::map<std::pair<Path, std::string>, std::vector<Path>> groups;
        for (const Path& file : files) {
            if (families.contains(file)) continue;
            if (const std::string material = bond == Family::Bond::sky ? "" : material_of(file); !material.empty()) {
                if (bond == Family::Bond::material) groups[{{}, material}].push_back(file);
            } else if (const std::optional<std::string> name = family_name(file, bond)) {
                groups[{file.parent_path(), *name}].push_back(file);
            }
        }
        for (auto& [name, members] : groups) {
            const auto has = [&, &all = members](auto test) { return std::ranges::any_of(all, test); };
            if (members.size() < 2 || members.size() > most_members) continue;
            if (bond == Family::Bond::sky && (members.size() < 4 || members.size() > 6)) continue;
            if (bond == Family::Bond::mips && !has([](const Path& file) { return mip_level(file) > 0; })) continue;
            if (bond == Family::Bond::material && material_of(members[0]).empty() &&
                !has([](const Path& file) { return role_in_name(file.filename().string()).role != Role::unknown; }))
                continue;
            std::ranges::sort(members, {}, [](const Path& file) {
                return std::tuple(mip_level(file), file.native().size(), file.native());
            });
            const auto family = std::make_shared<Family>(store, bond, members);
            for (const Path& member : members) families[member] = family;
        }
    }
    return families;
}

}  // namespace texup
