#pragma once

#include "base/file.hpp"

namespace texup {

// The bytes of a data URI in base64. Empty for any other URI.
std::optional<std::string> bytes_in_uri(std::string_view uri);
std::string data_uri(const std::string& type, ByteView bytes);

// The relative path that a URI names. Empty for one with a scheme, a drive or a root.
Path path_in_uri(std::string_view uri);
std::string uri_of(const Path& relative);

}  // namespace texup
