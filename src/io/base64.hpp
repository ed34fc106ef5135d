#pragma once

#include "base/file.hpp"

namespace texup {

// On one line.
std::string to_base64(ByteView bytes);

// Characters that are no digits are passed over.
std::string from_base64(std::string_view text);

}  // namespace texup
