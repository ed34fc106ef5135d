#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace texup {

// A failure to show to the user: one line that gives the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The request makes no sense, whatever the files hold.
struct UsageError : Error {
    using Error::Error;
};

// The user asked to stop. No std::exception, so that it is not taken for one file's failure.
struct Interrupted {};

template <class Kind = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> text, Args&&... args) {
    throw Kind(fmt::format(text, std::forward<Args>(args)...));
}

// Runs `work`, and puts `subject` before the message of any failure.
template <class Work>
auto about(const std::string& subject, Work&& work) {
    try {
        return std::forward<Work>(work)();
    } catch (const std::bad_alloc&) {
        fail("{}: not enough memory", subject);
    } catch (const std::exception& error) {
        fail("{}: {}", subject, error.what());
    }
}

}  // namespace texup
