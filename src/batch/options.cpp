#include "batch/options.hpp"

#include "base/text.hpp"
#include "io/dds/format.hpp"
#include "io/write.hpp"
#include "texture/options.hpp"

namespace texup {
namespace {

using Text = const std::string&;

Change<Choices> parse_format(Text text) {
    const std::string extension = text == "auto" ? "" : "." + lower_case(text.substr(text.starts_with('.') ? 1 : 0));
    if (const Format format = format_named_by("*" + extension);
        !extension.empty() && (!format || !format->is_writable()))
        fail_as_none_of(extension.substr(1), writable_extensions());
    return setting(&Choices::extension, extension);
}

Change<Request> parse_shard(Text text) {
    const size_t slash = text.find('/');
    if (slash == std::string::npos) fail("'{}' is not of the form K/N", text);
    const int shards = parse_whole(text.substr(slash + 1), 1, 1'000'000);
    return [shards, shard = parse_whole(text.substr(0, slash), 1, shards)](Request& request) {
        request.shard = shard;
        request.shards = shards;
    };
}

template <class Target, class Member>
Option<Target> switch_for(const char* name, Member Target::*member, const char* help, Member on = true) {
    return {name, "", help, [=](Text text) {
                if (text != "true") fail("it is a switch, and takes no value");
                return setting(member, on);
            }};
}

Option<Request> globs_for(const char* name, std::vector<Glob> Request::*member, const char* help) {
    const auto parse = [member](Text text) -> Change<Request> {
        return [member, glob = Glob(text)](Request& request) { (request.*member).push_back(glob); };
    };
    return {name, "GLOB", help, parse, true};
}

std::vector<Option<WriteOptions>> write_options() {
    return {{"depth", "8|16|half|float", "Convert to this depth",
             [](Text text) {
                 if (text != "8" && text != "16" && text != "half" && text != "float")
                     fail_as_none_of(text, "8|16|half|float");
                 return setting(&WriteOptions::depth, from_name<Depth>(text.size() <= 2 ? text + "-bit" : text));
             }},
            {"dds-format", "NAME",
             "Store DDS as bc1 to bc5, bc6h, bc7, rgba8 and so on; -srgb or -linear after it sets the flag",
             [](Text text) {
                 parse_dds_choice(text);
                 return setting(&WriteOptions::dds_format, text);
             }},
            {"quality", "N", "Of JPEG and lossy WebP, from 1 to 100 (default: 95)",
             [](Text text) { return setting(&WriteOptions::quality, parse_whole(text, 1, 100)); }},
            {"mips", all_names<Mips>(), "Whether DDS, TIFF and EXR get mips (default: keep, as the source)",
             [](Text text) { return setting(&WriteOptions::mips, from_name<Mips>(text)); }},
            switch_for("keep-palette", &WriteOptions::keep_palette, "Keep an indexed file indexed, on its own palette"),
            {"drop", all_names<Loss>(), "Accept this loss in a conversion",
             [](Text text) -> Change<WriteOptions> {
                 return [loss = from_name<Loss>(text)](WriteOptions& write) { write.losses.insert(loss); };
             },
             true}};
}

}  // namespace

std::vector<Option<Choices>> choice_options() {
    std::vector<Option<Choices>> options;
    for (const Option<Settings>& option : texture_options())
        options.push_back(option_within(&Choices::settings, option));
    options.push_back({"format", writable_extensions(), "Convert to this format", parse_format});
    return options;
}

std::vector<Option<Request>> request_options() {
    std::vector<Option<Request>> options{
        option_within(&Request::choices, option_within(&Choices::settings, device_option()))};
    for (const Option<Choices>& option : choice_options()) options.push_back(option_within(&Request::choices, option));
    for (const Option<WriteOptions>& option : write_options())
        options.push_back(option_within(&Request::write, option));
    options.insert(
        options.end(),
        {switch_for("references", &Request::references, "Also write bilinear, bicubic and Lanczos enlargements"),
         switch_for("overwrite", &Request::existing, "Replace existing files", Existing::replace),
         globs_for("include", &Request::include, "Take only files that match"),
         globs_for("exclude", &Request::exclude, "Leave out files that match"),
         switch_for("copy-other", &Request::copy_other, "Copy the files that are not textures"),
         switch_for("packs", &Request::packs, "Open the zip, pk3 and pk4 packs in a folder"),
         {"max-size", "N", "Copy textures with a side of N or more, as they are large enough",
          [](Text text) { return setting(&Request::max_size, parse_whole(text, 1, 1 << 30)); }},
         {"shard", "K/N", "Do part K of N, from 1", parse_shard},
         switch_for("dry-run", &Request::dry_run, "Print the plan, and write nothing")});
    return options;
}

std::vector<Path> paths_in_list(const std::string& bytes) {
    // A list from find -print0 may have line breaks in its names.
    const bool by_nul = bytes.ends_with('\0') && !bytes.starts_with('\xff') && !bytes.starts_with('\xfe');
    std::istringstream lines(by_nul ? bytes : decoded_text(bytes));
    std::vector<Path> paths;
    for (std::string line; std::getline(lines, line, by_nul ? '\0' : '\n');) {
        if (!by_nul) line.erase(line.find_last_not_of(" \t\r") + 1);
        if (line.size() > 2 && line.starts_with('"') && line.ends_with('"'))
            line = line.substr(1, line.size() - 2);  // Explorer's "Copy as path"
        if (!line.empty()) paths.emplace_back(line);
    }
    return paths;
}

}  // namespace texup
