#include "console.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <iostream>
#include <utility>

#include "base/system.hpp"
#include "base/text.hpp"

namespace texup::cli {
namespace {

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

bool is_interactive() { return is_terminal(Stream::error) && environment("TERM") != "dumb"; }

}  // namespace

void print_line(const std::string& text) { std::cout << printable(text) + "\n" << std::flush; }

void print_message(const std::string& text) { std::cerr << "texup: " + printable(text) + "\n"; }

void print_error(const std::string& text) {
    if (!is_interactive() || !environment("NO_COLOR").empty()) return print_message(text);
    std::cerr << "\x1b[31mtexup:\x1b[0m " + printable(text) + "\n";
}

ProgressLine::ProgressLine(bool wanted) : wanted_(wanted), shows_(wanted && is_interactive()) {}

void ProgressLine::advance(bool worked) {
    ++done_;
    worked_ += worked;
    const Clock::time_point now = advanced_ = Clock::now();
    if (!shows() || (width_ > 0 && now - drawn_ < std::chrono::milliseconds(100))) return;
    const double rate =
        static_cast<double>(worked_ > 0 ? worked_ : done_) / std::chrono::duration<double>(now - start_).count();
    const auto left = static_cast<int64_t>(static_cast<double>(total_ - done_) / rate);
    draw(fmt::format("{}/{} files, {:.1f} a second, {}:{:02}:{:02} left", done_, total_, rate, left / 3600,
                     left / 60 % 60, left % 60));
}

void ProgressLine::within(double share) {
    using std::chrono::seconds;
    const Clock::time_point now = Clock::now();
    if (!wanted_ || share >= 1 || now - advanced_ < seconds(2) || now - drawn_ < seconds(shows_ ? 0 : 5)) return;
    const std::string text = fmt::format("file {} of {}: {:.0f}%", done_ + 1, total_, 100 * share);
    if (shows_) return draw(text);
    print_message(text);
    drawn_ = now;
}

void ProgressLine::draw(const std::string& text) {
    drawn_ = Clock::now();
    width_ = std::max(width_, text.size());
    std::cerr << fmt::format("\r{:<{}}", text, width_);
}

void ProgressLine::clear() {
    if (width_ > 0) std::cerr << "\r" + std::string(std::exchange(width_, 0), ' ') + "\r";
}

}  // namespace texup::cli
