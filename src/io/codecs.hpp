#pragma once

#include <istream>

#include "io/output.hpp"
#include "io/passes.hpp"

// A writer gets only layouts that target_layouts() allows for its format.
namespace texup {

Document read_png(std::istream& stream, const ReadOptions& options);
Document read_jpeg(ByteView file, const ReadOptions& options);
Document read_tga(ByteView file, const ReadOptions& options);
Document read_bmp(ByteView file, const ReadOptions& options);
Document read_webp(ByteView file, const ReadOptions& options);
Document read_dds(ByteView file, const std::string& name, const ReadOptions& options);

void write_png(const Output& output, NewFile& file);
void write_jpeg(const Output& output, NewFile& file);
void write_tga(const Output& output, NewFile& file);
void write_bmp(const Output& output, NewFile& file);
void write_webp(const Output& output, NewFile& file);
void write_dds(const Output& output, NewFile& file);

// TIFF, EXR, HDR and PSD. OpenImageIO takes a fifth of a second to load, so it lives in a module that is loaded on
// first use.
struct OiioModule {
    Document (*read)(ByteView file, Format format, const ReadOptions& options);
    void (*write)(const Output& output, NewFile& file);
    decltype(&texup::read_pass_headers) read_pass_headers;
    decltype(&texup::read_passes) read_passes;
    decltype(&texup::write_passes) write_passes;
};

const OiioModule& oiio();

}  // namespace texup
