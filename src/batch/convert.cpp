#include "batch/convert.hpp"

#include "base/names.hpp"
#include "io/write.hpp"
#include "texture/cube.hpp"
#include "texture/mips.hpp"
#include "texture/upscaler.hpp"

namespace texup {
namespace {

// Only coverage is multiplied in or divided out, and a wrong guess there would change every colour.
void check_alpha_is_clear(const Part& part, const Treatment& treatment, const Layout& target,
                          const Settings& settings) {
    const bool is_picture =
        (treatment.kind == Kind::color || treatment.kind == Kind::pixel) && !part.hints.alpha_is_data;
    if (is_picture && !settings.alpha && treatment.alpha == AlphaUse::data && target.has_alpha &&
        target.premultiplied != part.image.premultiplied) {
        fail(
            "it has colour under alpha 0, and only one of the two formats is premultiplied; --alpha coverage converts "
            "it, and --alpha data keeps the values");
    }
}

Hints hints_for(const Document& source, size_t part) {
    Hints hints = source.parts[part].hints;
    if (!source.cubes) return hints;
    std::array<const Image*, 6> faces{};
    for (size_t i = 0; i < 6; ++i) faces[i] = &source.parts[part / 6 * 6 + i].image;
    hints.kinship = {
        "the cube's other faces", {}, std::make_shared<Borders>(cube_borders(faces, static_cast<int>(part % 6)))};
    return hints;
}

RowSource watched(RowSource source, Glimpse& glimpse) {
    source.rows = [rows = source.rows, &glimpse](int first, int count) {
        Image band = rows(first, count);
        const Rect part = overlap(glimpse.place, band.whole().moved(0, first));
        if (part.height > 0)
            std::ranges::copy(cropped(band, part.moved(0, -first)).bytes, glimpse.after.row(part.y - glimpse.place.y));
        return band;
    };
    return source;
}

}  // namespace

Conversion::Conversion(const Document& source, Format format, const Settings& settings, WriteOptions options)
    : source_(source),
      format_(format),
      options_(std::move(options)),
      targets_(target_layouts(source_, format_, settings.sizing, options_)) {
    Settings wishes = settings;
    for (size_t i = 0; i < targets_.size(); ++i) {
        const Part& part = source_.parts[i];
        // Faces that were treated differently would show their seams. One flat face does not make a cube pixel art.
        if (source_.cubes && !wishes.kind) {
            const Kind kind = find_kind(part.image, part.hints);
            wishes.kind = kind == Kind::pixel ? Kind::color : kind;
        }
        treatments_.push_back(choose_treatment(part.image, hints_for(source_, i), wishes, targets_[i].size()));
        targets_[i] = targets_[i].resized(treatments_[i].size);
        check_alpha_is_clear(part, treatments_[i], targets_[i], settings);
    }
    const auto hdr = std::ranges::find_if(treatments_, &Treatment::hdr);
    if (!source_.cubes || hdr == treatments_.end()) return;
    const Treatment brightest = *hdr;
    for (Treatment& face : treatments_) {
        if (face.hdr) continue;
        face.anchor = brightest.anchor;
        face.hdr = true;
        face.model = brightest.model;
        std::copy_n(brightest.ranges.begin(), targets_[0].colors, face.ranges.begin());
    }
}

bool Conversion::changes_texels() const {
    return treatment().onnx || !std::ranges::equal(targets_, std::span(source_.parts).first(targets_.size()), {},
                                                   &Layout::size, [](const Part& part) { return part.image.size(); });
}

std::vector<std::string> Conversion::notes() const {
    std::vector<std::string> notes = source_.notes;
    if (!source_.format->is_writable())
        notes.push_back(
            fmt::format("its format cannot be written, so its flattened picture becomes {}", format_->name));
    if (!source_.icc.empty() && !format_->capacity.profile)
        notes.push_back(fmt::format("{} has no place for its ICC profile", format_->name));
    for (const std::string& tag : source_.own_tags) {
        if (format_ != source_.format) notes.push_back(fmt::format("{} has no place for its {}", format_->name, tag));
    }
    if (const int most = format_->capacity.engine_side; std::max(targets_[0].width, targets_[0].height) > most)
        notes.push_back(fmt::format("{}×{} is past Direct3D's limit of {} a side; --size {} stays within it",
                                    targets_[0].width, targets_[0].height, most, most));
    for (const Treatment& treatment : treatments_) {
        notes.insert(notes.end(), treatment.notes.begin(), treatment.notes.end());
    }
    return notes;
}

Glimpse Conversion::glimpse(int side) const {
    const Image& source = source_.parts[0].image;
    const Size to = targets_[0].size();
    const int width = std::min(side, to.width), height = std::min(side, to.height);
    const Rect before = under({(to.width - width) / 2, (to.height - height) / 2, width, height}, to, source.size());
    const auto enlarged = [](int texels, int own, int theirs) {
        return static_cast<int>(int64_t{texels} * own / theirs);
    };
    const Rect place{enlarged(before.x, to.width, source.width), enlarged(before.y, to.height, source.height),
                     enlarged(before.width, to.width, source.width), enlarged(before.height, to.height, source.height)};
    return {place, cropped(source, before), Image(targets_[0].resized(place.width, place.height))};
}

void Conversion::write(Sink& sink, std::optional<Glimpse>& glimpse) const {
    Output output{source_, format_, options_, {}};
    for (size_t i = 0; i < targets_.size(); ++i) {
        const Treatment& treatment = treatments_[i];
        const RowSource rows =
            with_channels_of(targets_[i], upscaler(source_.parts[i].image, treatment, targets_[i]).rows());
        const auto mips = [&treatment](const Image& top, int count) {
            const bool is_color = treatment.kind == Kind::color || treatment.kind == Kind::pixel;
            return make_mips(top, count, treatment, is_color && top.colors == 3 && !is_float(top.depth));
        };
        output.parts.push_back({i == 0 && glimpse ? watched(rows, *glimpse) : rows, mips});
    }
    write_document(output, sink);
}

}  // namespace texup
