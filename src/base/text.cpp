#include "base/text.hpp"

#include <utf8.h>

#include <algorithm>

#include "base/error.hpp"

namespace texup {

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto end = std::find_if(text.begin(), utf8::find_invalid(text.begin(), text.end()),
                                      [](unsigned char c) { return c < ' ' || c == 0x7f; });
        result.append(text.begin(), end);
        if (end == text.end()) break;
        result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*end));
        text = {end + 1, text.end()};
    }
    return result;
}

std::string as_utf8(const std::string& text) {
    return utf8::is_valid(text.begin(), text.end()) ? text : printable(text);
}

std::string decoded_text(std::string_view bytes) {
    std::string text(bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0));
    if (const bool little = bytes.starts_with("\xff\xfe"); little || bytes.starts_with("\xfe\xff")) {
        std::u16string units;
        for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
            units += static_cast<char16_t>(static_cast<uint8_t>(bytes[i + little]) << 8 |
                                           static_cast<uint8_t>(bytes[i + !little]));
        }
        text = utf8::utf16to8(units);
    }
    std::ranges::replace(text, '\r', '\n');
    return text;
}

}  // namespace texup
