#pragma once

#include "io/output.hpp"
#include "texture/treatment.hpp"

namespace texup {

// One file on its way from a document to an enlarged one. Constructing it makes every choice and every refusal.
class Conversion {
public:
    Conversion(Document source, Format format, const Settings& settings, WriteOptions options);

    const Document& source() const { return source_; }

    // Of the first part.
    const Treatment& treatment() const { return treatments_[0]; }

    std::vector<std::string> notes() const;

    void write(NewFile& file) const;

private:
    Document source_;
    Format format_;
    WriteOptions options_;
    std::vector<Layout> targets_;
    std::vector<Treatment> treatments_;
};

}  // namespace texup
