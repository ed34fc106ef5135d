#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/system.hpp"

namespace texup {

using Path = std::filesystem::path;
using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline ByteView bytes_of(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline std::string_view text_of(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// Fails with the system's reason, and for anything but a regular file.
std::ifstream open_file(const Path& path);

// From the start of the stream, whatever was read before.
Bytes read_all(std::istream& stream);
Bytes read_file(const Path& path);

// 128 bits, in hexadecimal.
std::string hash_of(ByteView bytes);
std::string hash_of_file(const Path& path);

enum class Existing { keep, replace };

// Fails if `path` is taken and must be kept, so that a caller can find out before it does the work.
void check_free(const Path& path, Existing existing);

// A file that gets its name only when it is whole. Without commit(), nothing is left behind.
class NewFile {
public:
    NewFile(Path path, Existing existing);
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;
    ~NewFile();

    void write(ByteView bytes);

    // For writers that seek. A failure that they leave in it is reported by close().
    std::fstream& stream() { return stream_; }

    // Ends the writing, and tells where the bytes lie until commit().
    const Path& close();
    void commit();

private:
    Path path_;
    Path temporary_;
    Existing existing_;
    std::fstream stream_;
    FileClaim claim_;
};

void write_file(const Path& path, ByteView bytes, Existing existing);

// Removes the temporary files that killed runs left in `folder`. Those of running ones stay.
void remove_abandoned_files(const Path& folder);

bool is_temporary(const Path& path);

}  // namespace texup
