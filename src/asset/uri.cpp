#include "asset/uri.hpp"

#include <charconv>

#include "base/names.hpp"
#include "io/base64.hpp"

namespace texup {

std::optional<std::string> bytes_in_uri(std::string_view uri) {
    const size_t comma = uri.find(',');
    const std::string header = lower_case(std::string(uri.substr(0, comma)));
    if (comma == std::string_view::npos || !header.starts_with("data:") || !header.ends_with(";base64"))
        return std::nullopt;
    return from_base64(uri.substr(comma + 1));
}

std::string data_uri(const std::string& type, ByteView bytes) { return "data:" + type + ";base64," + to_base64(bytes); }

Path path_in_uri(std::string_view uri) {
    std::string name;
    for (size_t i = 0; i < uri.size(); ++i) {
        uint8_t code = 0;
        const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                               std::from_chars(&uri[i + 1], &uri[i + 2] + 1, code, 16).ptr == &uri[i + 2] + 1;
        name += is_escape ? static_cast<char>(code) : uri[i];
        if (is_escape) i += 2;
    }
    std::ranges::replace(name, '\\', '/');  // as exporters on Windows write it
    const bool is_relative = !name.starts_with('/') && name.find(':') >= name.find('/') && name.find('\0') == name.npos;
    return is_relative ? name : "";
}

std::string uri_of(const Path& relative) {
    std::string uri;
    for (const unsigned char byte : relative.generic_string()) {
        const bool is_plain =
            byte < 128 &&
            (std::isalnum(byte) || std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos);
        uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return uri;
}

}  // namespace texup
