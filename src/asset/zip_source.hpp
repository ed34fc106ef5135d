#pragma once

#include <zip.h>

#include "base/file.hpp"

namespace texup {

// Has libzip read a part of a stream, which `status` describes: as an entry that may be compressed already, or as an
// archive. An archive's changed copy goes to `*target`, once that is set. The streams must outlive the source.
zip_source_t* zip_source_of(std::istream& stream, uint64_t start, const zip_stat_t& status,
                            std::ostream* const* target = nullptr);

}  // namespace texup
