#pragma once

#include "io/codec.hpp"
#include "io/passes.hpp"

namespace texup {

// OpenImageIO takes a fifth of a second to load, so it lives in a module that is loaded on first use. The module has
// its own copy of our code, so it must be handed the context.
struct OiioModule {
    Document (*read)(ByteView file, const ReadOptions& options, const Context& context);
    void (*write)(const Output& output, Sink& sink, const Context& context);
    decltype(&texup::read_pass_headers) read_pass_headers;
    decltype(&texup::read_passes) read_passes;
    decltype(&texup::write_passes) write_passes;
};

const OiioModule& oiio();

}  // namespace texup
