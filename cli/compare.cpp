#include "scoring.hpp"

namespace texup::cli {

Command add_compare(CLI::App& app) {
    struct Options {
        Path reference, test;
        ScoringOptions scoring;
    };
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app.add_subcommand("compare", "Score an image or a folder against a reference");
    add_path(command, "REFERENCE", options->reference, "PATH", "A file or a folder")->required();
    add_path(command, "TEST", options->test, "PATH",
             "The same; folders are matched by relative path, with any extension")
        ->required();
    options->scoring.add_to(command);
    command.footer(R"(Examples:
  texup compare original.png upscaled.png --diff errors.png
  texup compare golden built --html report.html
  texup compare golden built --min-psnr 40 --max-flip 0.05 --junit report.xml)");
    return {&command, [options] {
                return options->scoring.run({options->reference, options->test}, [&](const Judging& judging) {
                    return compare(options->reference, options->test, judging);
                });
            }};
}

}  // namespace texup::cli
