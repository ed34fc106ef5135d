# Script: writes OUTPUT, a C++ file in which texup::embedded_NAME() returns the bytes of INPUT.
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE "${OUTPUT}" "#include <cstdint>
#include <span>
namespace texup {
std::span<const uint8_t> embedded_${NAME}() {
    static const uint8_t bytes[] = \"${bytes}\";
    return {bytes, sizeof(bytes) - 1};
}
}
")
