#include "batch/convert.hpp"

#include <mutex>

#include "base/names.hpp"
#include "io/read.hpp"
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

// Pads a face only when its first rows are asked for, and holds one face at a time.
class CubeRows {
public:
    explicit CubeRows(const Document& source) : source_(source) {}

    RowSource of(size_t part, const Treatment& treatment, const Layout& target) {
        return {Upscaler(source_.parts[part].image, treatment, target).layout(), [=, this](int first, int count) {
                    return Upscaler(padded(part), treatment, target, cube_border).rows().rows(first, count);
                }};
    }

private:
    // Writers finish one part before they start the next.
    const Image& padded(size_t part) {
        const std::lock_guard lock(mutex_);
        if (std::exchange(part_, part) != part) {
            std::array<const Image*, 6> faces{};
            for (size_t i = 0; i < 6; ++i) faces[i] = &source_.parts[part / 6 * 6 + i].image;
            padded_ = with_neighbours(faces, static_cast<int>(part % 6));
        }
        return padded_;
    }

    const Document& source_;
    std::mutex mutex_;
    size_t part_ = SIZE_MAX;
    Image padded_;
};

}  // namespace

Conversion::Conversion(Document source, Format format, const Settings& settings, WriteOptions options)
    : source_(std::move(source)), format_(format), options_(std::move(options)) {
    // Another format's readers may not honour the tag.
    if (format_ != source_.format) turn_upright(source_);
    targets_ = target_layouts(source_, format_, settings.scale, options_);
    Settings wishes = settings;
    for (const Part& part : std::span(source_.parts).first(targets_.size())) {
        treatments_.push_back(choose_treatment(part.image, part.hints, wishes));
        check_alpha_is_clear(part, treatments_.back(), targets_[treatments_.size() - 1], settings);
        if (!source_.cubes) continue;
        // Faces that were treated differently would show their seams. One flat face does not make a cube pixel art.
        if (!wishes.kind && treatments_[0].kind == Kind::pixel) {
            wishes.kind = Kind::color;
            treatments_[0] = choose_treatment(part.image, part.hints, wishes);
        }
        wishes.kind = treatments_[0].kind;
    }
    const auto hdr = std::ranges::find_if(treatments_, &Treatment::hdr);
    if (!source_.cubes || hdr == treatments_.end()) return;
    const Treatment brightest = *hdr;
    for (Treatment& face : treatments_) {
        if (face.hdr) continue;
        face.hdr = true;
        face.model = brightest.model;
        std::copy_n(brightest.ranges.begin(), targets_[0].colors, face.ranges.begin());
    }
}

std::vector<std::string> Conversion::notes() const {
    std::vector<std::string> notes = source_.notes;
    if (source_.format == Format::psd)
        notes.push_back(fmt::format("PSD cannot be written, so its flattened picture becomes {}", name_of(format_)));
    const bool holds_profile =
        format_ != Format::tga && format_ != Format::dds && format_ != Format::exr && format_ != Format::hdr;
    if (!source_.icc.empty() && !holds_profile)
        notes.push_back(fmt::format("{} has no place for its ICC profile", name_of(format_)));
    for (const Treatment& treatment : treatments_) {
        if (!treatment.non_finite.empty()) notes.push_back(treatment.non_finite + "; such texels do not spread");
    }
    return notes;
}

void Conversion::write(NewFile& file) const {
    Output output{source_, format_, treatment().scale, options_, {}};
    CubeRows cube(source_);
    for (size_t i = 0; i < targets_.size(); ++i) {
        const Treatment& treatment = treatments_[i];
        const RowSource rows = source_.cubes ? cube.of(i, treatment, targets_[i])
                                             : Upscaler(source_.parts[i].image, treatment, targets_[i]).rows();
        const auto mips = [&treatment](const Image& top, int count) {
            const bool is_color = treatment.kind == Kind::color || treatment.kind == Kind::pixel;
            return make_mips(top, count, treatment, is_color && top.colors == 3 && !is_float(top.depth));
        };
        output.parts.push_back({with_channels_of(targets_[i], rows), mips});
    }
    write_document(output, file);
}

}  // namespace texup
