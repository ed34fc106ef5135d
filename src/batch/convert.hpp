#pragma once

#include "io/codec.hpp"
#include "texture/treatment.hpp"

namespace texup {

// The middle of a texture, before and after.
struct Glimpse {
    Rect place;  // in the result
    Image before, after;
};

// One file on its way from a document to an enlarged one. Constructing it makes every choice and every refusal.
class Conversion {
public:
    // `source` must outlive it.
    Conversion(const Document& source, Format format, const Settings& settings, WriteOptions options);

    const Document& source() const { return source_; }

    // Of the first part.
    const Treatment& treatment() const { return treatments_[0]; }

    bool changes_texels() const;
    std::vector<std::string> notes() const;

    // Of the first part, and at most `side` a side. write() fills in the result.
    Glimpse glimpse(int side) const;

    void write(Sink& sink, std::optional<Glimpse>& glimpse) const;

private:
    const Document& source_;
    Format format_;
    WriteOptions options_;
    std::vector<Layout> targets_;
    std::vector<Treatment> treatments_;
};

}  // namespace texup
