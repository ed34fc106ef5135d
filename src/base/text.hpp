#pragma once

#include <string>
#include <string_view>

namespace texup {

// Valid UTF-8 on one line: control characters and stray bytes become \xNN. A file's name can hold anything.
std::string printable(std::string_view text);

// The text itself if it is valid UTF-8, and otherwise as printable() gives it.
std::string as_utf8(const std::string& text);

// The text of a list or a configuration as editors save it: UTF-8, or UTF-16 with a byte order mark, and any line ends.
std::string decoded_text(std::string_view bytes);

}  // namespace texup
