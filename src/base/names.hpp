#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace texup {

// An enum gets its names from a function `names(E)` beside it, which lists them in the order of the values.
template <class E>
concept Named = requires(E value) {
    names(value);
};

template <Named E>
std::string name_of(E value) {
    return names(value).at(static_cast<size_t>(value));
}

template <Named E>
std::string all_names() {
    std::string list;
    for (const char* name : names(E{})) list += (list.empty() ? "" : "|") + std::string(name);
    return list;
}

template <Named E>
E from_name(std::string_view name) {
    const auto known = names(E{});
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) fail("'{}' is not one of {}", name, all_names<E>());
    return static_cast<E>(found - known.begin());
}

// ASCII letters only, which is all that extensions and suffixes hold.
inline std::string lower_case(std::string text) {
    for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

}  // namespace texup
