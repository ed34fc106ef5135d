#include "base/names.hpp"

#include <charconv>
#include <cmath>
#include <sstream>

namespace texup {
namespace {

// How many letters must be added, dropped, changed or swapped with the next.
size_t slips_between(const std::string& a, const std::string& b) {
    std::vector<std::vector<size_t>> least(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i <= a.size(); ++i) {
        for (size_t j = 0; j <= b.size(); ++j) {
            least[i][j] = i == 0 || j == 0 ? i + j
                                           : std::min({least[i - 1][j] + 1, least[i][j - 1] + 1,
                                                       least[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least[i][j] = std::min(least[i][j], least[i - 2][j - 2] + 1);
        }
    }
    return least.back().back();
}

}  // namespace

std::string did_you_mean(const std::string& word, const std::vector<std::string>& known) {
    constexpr size_t longest = 40, least_start = 3;
    const std::string typed = lower_case(word.substr(0, longest));
    const size_t letters = typed.size() - std::min(typed.find_first_not_of('-'), typed.size());
    std::string guess;
    size_t fewest = letters > 4 ? 3 : 2;
    for (const std::string& name : known) {
        const size_t slips = letters >= least_start && name.starts_with(typed) ? 1 : slips_between(typed, name);
        if (slips < fewest) std::tie(guess, fewest) = std::pair(name, slips);
    }
    return guess.empty() ? "" : fmt::format(" (did you mean '{}'?)", guess);
}

void fail_as_none_of(std::string_view word, const std::string& choices) {
    std::vector<std::string> known;
    std::istringstream list(choices);
    for (std::string name; std::getline(list, name, '|');) known.push_back(name);
    fail<UsageError>("'{}' is not one of {}{}", word, choices, did_you_mean(std::string(word), known));
}

double parse_number(const std::string& text, double low, double high, bool whole) {
    double value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc{} || end != text.data() + text.size() || !(value >= low && value <= high) ||
        (whole && value != std::floor(value))) {
        fail("'{}' is not a {}number from {} to {}", text, whole ? "whole " : "", low, high);
    }
    return value;
}

}  // namespace texup
