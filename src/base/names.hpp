#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace texup {

// Such as " (did you mean 'sharp'?)", or nothing if no name is close.
std::string did_you_mean(const std::string& word, const std::vector<std::string>& known);

// `choices` stand between bars.
[[noreturn]] void fail_as_none_of(std::string_view word, const std::string& choices);

// A finite number from `low` to `high`, in decimal.
double parse_number(const std::string& text, double low, double high, bool whole);
inline int parse_whole(const std::string& text, int low, int high) {
    return static_cast<int>(parse_number(text, low, high, true));
}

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
    if (found == known.end()) fail_as_none_of(name, all_names<E>());
    return static_cast<E>(found - known.begin());
}

// ASCII letters only, which is all that extensions and suffixes hold.
inline std::string lower_case(std::string text) {
    for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

}  // namespace texup
