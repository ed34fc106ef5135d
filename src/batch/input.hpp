#pragma once

#include <memory>
#include "batch/plan.hpp"

namespace texup {

// Thrown on seeing a header, before any texel is decoded.
struct NeedsAllThreads {};
struct LargeEnough {
    Size size;
};

// Thrown for a file that its job may leave out.
struct NoStillPicture {};

// One input of a run. It is decoded once for all its jobs, and only if one of them needs it.
class Input {
public:
    // `job` is the first. The others differ only in their filter.
    Input(const Job& job, const Request& request, size_t most_bytes)
        : job_(job), request_(request), most_bytes_(most_bytes) {}

    // May throw any of the three above.
    const Document& document();

    // Once it is read: the job's, unless it is large enough already, or a level of mips.
    Sizing sizing() const;

    // Of the output: the job's, or the input's own, or else the usual one for such texels.
    Format format_for(const Document& source) const;

    // Whether the output is to differ in more than its size.
    bool converts() const;

    void copy_to(Sink& sink);

private:
    std::unique_ptr<std::istream> open();
    Document read();

    const Job& job_;
    const Request& request_;
    size_t most_bytes_;
    std::string piped_;
    std::optional<Document> document_;
    Family::Place place_;
    bool large_enough_ = false;
};

}  // namespace texup
