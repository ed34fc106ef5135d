// The build makes the man page from the options themselves, so that it cannot fall behind.
#include "help.hpp"

namespace texup::cli {
namespace {

std::string roff(const std::string& text) { return CLI::detail::find_and_replace(text, "-", "\\-"); }

std::string options_of(const CLI::App& app) {
    std::string text;
    for (const CLI::Option* option :
         app.get_options([](const CLI::Option* other) { return other->get_name() != "--help"; })) {
        const std::string type = option->get_expected_max() > 0 ? option->get_type_name() : "";
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option->get_name(true, true)), type,
                            roff(option->get_description()));
    }
    return text + ".PP\n.nf\n" + roff(app.get_footer()) + "\n.fi\n";
}

std::string man_page(const CLI::App& app) {
    std::string text = fmt::format(
        ".TH TEXUP 1 \"\" \"texup {}\"\n.SH NAME\ntexup \\- {}\n.SH SYNOPSIS\n.B texup\n.I "
        "COMMAND\n[\\fIOPTIONS\\fR]\n.SH OPTIONS\n{}",
        TEXUP_VERSION, app.get_description(), options_of(app));
    for (const CLI::App* command : commands_of(app)) {
        text += fmt::format(".SH \"texup {}\"\n{}.\n{}", command->get_name(), roff(command->get_description()),
                            options_of(*command));
    }
    return text + R"(.SH ENVIRONMENT
.TP
.B TEXUP_LPIPS
The LPIPS weights, where \-\-lpips is not given.
.TP
.B TEXUP_ISA
Forces the avx512, avx2 or portable kernel.
.TP
.B NO_COLOR
Turns colour off.
.SH "EXIT STATUS"
0 is success, 1 a failed file or gate, and 2 wrong usage.
.SH "SEE ALSO"
The manual in /usr/share/doc/texup.
)";
}

}  // namespace

Command add_manual(CLI::App& app) {
    return {app.add_subcommand("manual", "Print the man page")->group(""), [&app] {
                std::cout << man_page(app);
                return success;
            }};
}

}  // namespace texup::cli
