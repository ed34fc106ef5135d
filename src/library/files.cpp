#include "api/texup/files.hpp"

#include "batch/options.hpp"
#include "batch/run.hpp"
#include "library/memory.hpp"
#include "report/judge.hpp"
#include "texture/options.hpp"

namespace texup {

std::vector<Path> upscale_file(const Path& input, const Path& output, const Flags& flags, const Context& context) {
    return as_library_call(context, [&] {
        Request request;
        request.inputs = {is_stream(input) ? "." / input : input};
        request.output = is_stream(output) ? "." / output : output;
        apply_options(request_options(), flags, request);
        settle_for_all_files(request.choices.settings);
        const Outcomes outcomes = run_plan(make_plan(request), request, {[](size_t) {}, [](const Outcome&) {}});
        const size_t failed = outcomes.count(Status::failed);
        std::vector<Path> written;
        for (const Outcome& outcome : outcomes.files) {
            if (outcome.status == Status::failed)
                fail("{}{}", outcome.error, failed > 1 ? fmt::format(" (and {} more)", failed - 1) : "");
            if (outcome.status != Status::current && !outcome.is_member && !request.dry_run)
                written.push_back(outcome.output);
        }
        return written;
    });
}

Comparison compare_files(const Path& reference, const Path& test, const std::string& lpips_weights,
                         const Context& context) {
    return as_library_call(context, [&] {
        if (is_directory(reference) || is_directory(test)) fail("a comparison is of two files, not of folders");
        Judging judging;
        judging.scoring = scoring_with(lpips_weights);
        const Result result = compare(reference, test, judging).results.at(0);
        if (!result.failures.empty()) fail("{}", result.failures[0]);
        return comparison_of(result.scores);
    });
}

}  // namespace texup
