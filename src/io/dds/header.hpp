#pragma once

#include "io/dds/format.hpp"

namespace texup {

struct DdsHeader {
    DdsFormat format;
    int width = 0, height = 0;
    int levels = 1;
    size_t surfaces = 1;  // layers, times six for cubes
    bool cubes = false, premultiplied = false;
    bool opaque = false;  // whatever its alpha holds
    Hints hints{};
    size_t size = 0;  // in bytes, with the signature
};

DdsHeader parse_dds_header(ByteView file);

// `original` may be empty. All of it that is still true stays, such as its kind and the tags that tools leave in it.
Bytes make_dds_header(const DdsHeader& header, ByteView original);

}  // namespace texup
