#include "io/base64.hpp"

#include <b64/decode.h>
#include <b64/encode.h>

namespace texup {

std::string to_base64(ByteView bytes) {
    std::istringstream plain{std::string(text_of(bytes))};
    std::ostringstream coded;
    base64::encoder().encode(plain, coded);
    std::string text = std::move(coded).str();
    std::erase(text, '\n');
    return text;
}

std::string from_base64(std::string_view text) {
    std::istringstream coded{std::string(text)};
    std::ostringstream plain;
    base64::decoder().decode(coded, plain);
    return std::move(plain).str();
}

}  // namespace texup
