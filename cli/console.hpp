#pragma once

#include <chrono>
#include <string>

namespace texup::cli {

// Each writes one line, whatever the text holds.
void print_line(const std::string& text);
void print_message(const std::string& text);  // on standard error, after "texup: "
void print_error(const std::string& text);    // the same, in red on a terminal unless NO_COLOR is set

// A line at the foot of a terminal, with the rate and the time left.
class ProgressLine {
public:
    explicit ProgressLine(bool wanted);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    // False for a log.
    bool shows() const { return shows_ && total_ > 1; }

    void expect(size_t more) { total_ += more; }

    // A file that needed no work does not count towards the rate.
    void advance(bool worked);

    // Of the file in work. It shows only once a file has taken some seconds, and in a log too.
    void within(double share);

    void clear();

private:
    using Clock = std::chrono::steady_clock;

    void draw(const std::string& text);

    size_t total_ = 0, done_ = 0, worked_ = 0;
    bool wanted_, shows_;
    size_t width_ = 0;  // of the text now shown
    Clock::time_point start_ = Clock::now(), advanced_ = start_, drawn_ = start_;
};

}  // namespace texup::cli
