#pragma once

#include <tiffio.h>
#include "io/oiio/module.hpp"

namespace texup {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

// libtiff would print its messages.
inline auto reporting_to(TIFFErrorHandlerExtR listen, void* listener) {
    std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), listen, listener);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), listen, listener);
    return options;
}

inline void check_written(bool succeeded) {
    if (!succeeded) fail("cannot write: {}", std::generic_category().message(errno == 0 ? EIO : errno));
}

inline Tiff opened_to_write(const Path& file, const char* mode) {
    const auto quietly = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
    Tiff tiff(TIFFOpenExt(file.string().c_str(), mode, reporting_to(quietly, nullptr).get()), TIFFClose);
    check_written(tiff != nullptr);
    return tiff;
}

}  // namespace texup
