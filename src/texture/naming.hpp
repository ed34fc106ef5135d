#pragma once

#include <string>

namespace texup {

enum class Role { unknown, color, normal, data, packed, height, labels };

// What the end of a file's name says that it holds.
struct NamedRole {
    Role role = Role::unknown;
    std::string word;
    std::string subject;  // what comes before that word, in lower case; the whole stem if there is none
    bool weak = false;    // the word has other meanings, as in wall_n or rusty_metal, so the pixels must agree
};

NamedRole role_in_name(const std::string& file_name);

// The ".1001", "_1001" or "_u1_v1" that ends a UDIM tile's stem, or nothing.
std::string udim_suffix(const std::string& stem);

}  // namespace texup
