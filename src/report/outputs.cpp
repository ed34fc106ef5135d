#include "io/write.hpp"
#include "report/formats.hpp"

namespace texup {

void check_report_name(const Path& report) {
    if (format_named_by(report) || asset_type(report) != AssetType::none)
        fail<UsageError>("{}: a report needs a name that is not a texture's", report.string());
}

void check_outputs(const std::vector<Path>& inputs, const Path& baseline, std::vector<Path> reports, const Path& diff) {
    const auto place = [](const Path& path) { return path.empty() ? path : weakly_canonical(absolute(path)); };
    std::ranges::for_each(reports, check_report_name);
    if (format_named_by(diff)) writable_format(diff);
    reports.push_back(diff);
    for (const Path& output : reports) {
        if (!output.empty() && place(output) == place(baseline))
            fail<UsageError>("{}: this is the baseline", output.string());
    }
    for (const Path& input : inputs) {
        if (exists(input) && is_within(place(diff), place(input)))
            fail<UsageError>("{}: this is among the inputs", diff.string());
    }
}

}  // namespace texup
