#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <span>
#include <sstream>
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

// Whether a file is `whole`, but for being cut short or having sectors of zeros, as after a power cut.
bool is_damaged_copy(const Path& path, const Path& whole);

enum class Existing { keep, replace };

// Fails if `path` is taken and must be kept, so that a caller can find out before it does the work.
void check_free(const Path& path, Existing existing);

// Where a writer's bytes go.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    void write(ByteView bytes);

    // For writers that seek.
    virtual std::iostream& stream() = 0;

    // For libraries that write to nothing but a file of their own opening: `write` gets its path.
    virtual void write_by_name(const std::function<void(const Path&)>& write) = 0;
};

class MemorySink : public Sink {
public:
    std::iostream& stream() override { return stream_; }
    void write_by_name(const std::function<void(const Path&)>& write) override;
    ByteView bytes() const { return bytes_of(stream_.view()); }

private:
    std::stringstream stream_;
};

// A new folder that only this user can enter. It goes, with all that is in it, when this does.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
};

// A file that gets its name only when it is whole. Without commit(), nothing is left behind.
class NewFile : public Sink {
public:
    NewFile(Path path, Existing existing);
    ~NewFile() override;

    // A failure that a writer leaves in it is reported by close().
    std::iostream& stream() override { return stream_; }
    void write_by_name(const std::function<void(const Path&)>& write) override { write(close()); }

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
