// The part of the texup library that reads and writes files. It is the CMake target texup::files.
#pragma once

#include <filesystem>

#include "texup.hpp"

namespace texup {

// Does what `texup upscale INPUT -o OUTPUT` does, for a file, a folder, a model or a pack. An empty `output` lies
// beside the input. Returns the files that were written. If any fails, it throws once the rest are done.
TEXUP_EXPORT std::vector<std::filesystem::path> upscale_file(const std::filesystem::path& input,
                                                             const std::filesystem::path& output = {},
                                                             const Flags& flags = {}, const Context& context = {});

// As compare(), for two files.
TEXUP_EXPORT Comparison compare_files(const std::filesystem::path& reference, const std::filesystem::path& test,
                                      const std::string& lpips_weights = {}, const Context& context = {});

}  // namespace texup
