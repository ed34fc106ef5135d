#include "base/file.hpp"

#include <xxhash.h>

#include <cerrno>
#include <random>

#include "base/error.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail_with_errno(std::string_view action) {
    fail("cannot {}: {}", action, std::generic_category().message(errno));
}

[[noreturn]] void fail_as_taken() { fail("already exists; --overwrite replaces it"); }

std::string hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::ifstream open_file(const Path& path) {
    std::error_code problem;
    const fs::file_status status = fs::status(path, problem);
    if (problem) fail("cannot read: {}", problem.message());
    if (!fs::is_regular_file(status)) fail("cannot read: not a regular file");
    std::ifstream stream(path, std::ios::binary);
    if (!stream) fail_with_errno("read");
    return stream;
}

Bytes read_all(std::istream& stream) {
    stream.clear();
    Bytes bytes(static_cast<size_t>(stream.seekg(0, std::ios::end).tellg()));
    if (!stream.seekg(0).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) fail_with_errno("read");
    return bytes;
}

Bytes read_file(const Path& path) {
    std::ifstream stream = open_file(path);
    return read_all(stream);
}

std::string hash_of(ByteView bytes) { return hexadecimal(XXH3_128bits(bytes.data(), bytes.size())); }

std::string hash_of_file(const Path& path) {
    std::ifstream stream = open_file(path);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    std::vector<char> buffer(size_t{1} << 16);
    while (stream.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
        XXH3_128bits_update(state.get(), buffer.data(), stream.gcount());
    }
    if (stream.bad()) fail_with_errno("read");
    return hexadecimal(XXH3_128bits_digest(state.get()));
}

bool is_damaged_copy(const Path& path, const Path& whole) {
    std::ifstream found = open_file(path), wanted = open_file(whole);
    constexpr size_t sector = 512;
    for (std::string ours(sector, 0), theirs = ours;;) {
        const std::string_view read(ours.data(), found.read(ours.data(), sector).gcount());
        const std::string_view due(theirs.data(), wanted.read(theirs.data(), sector).gcount());
        if (read.empty()) return !found.bad();
        if (!due.starts_with(read) &&
            (read.size() > due.size() || read.find_first_not_of('\0') != std::string_view::npos))
            return false;
    }
}

void check_free(const Path& path, Existing existing) {
    check_name_is_allowed(path);
    std::error_code absent;
    if (!fs::exists(fs::symlink_status(path, absent))) return;
    if (fs::exists(path, absent) && !fs::is_regular_file(path, absent)) fail("exists and is not a regular file");
    if (existing == Existing::keep) fail_as_taken();
}

void Sink::write(ByteView bytes) {
    if (!stream().write(text_of(bytes).data(), std::ssize(bytes))) fail_with_errno("write");
}

void MemorySink::write_by_name(const std::function<void(const Path&)>& write) {
    const ScratchFolder folder;
    write(folder.path() / "output");
    Sink::write(read_file(folder.path() / "output"));
}

ScratchFolder::ScratchFolder() {
    std::random_device random;
    do {
        path_ = fs::temp_directory_path() / fmt::format("texup-{:08x}{:08x}", random(), random());
    } while (!fs::create_directory(path_));
    fs::permissions(path_, fs::perms::owner_all);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

NewFile::NewFile(Path path, Existing existing) : path_(std::move(path)), existing_(existing) {
    check_free(path_, existing_);
    std::error_code problem;
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path(), problem);
    if (problem) fail("cannot make its folder: {}", problem.message());
    std::random_device random;
    // Another run may take the file for abandoned in the moment before it is claimed.
    for (int tries = 3; !claim_; --tries) {
        // Not built on the final name, which may already be as long as a name can be.
        temporary_ = path_.parent_path() / fmt::format(".texup-{:08x}{:08x}.tmp", random(), random());
        stream_ = std::fstream(temporary_, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
        if (!stream_) fail_with_errno("write");
        claim_ = claim_file(temporary_);
        if (tries == 0) break;
    }
}

NewFile::~NewFile() {
    stream_.close();
    std::error_code ignored;
    fs::remove(temporary_, ignored);
}

const Path& NewFile::close() {
    if (stream_.is_open()) stream_.close();
    if (!stream_) fail_with_errno("write");
    return temporary_;
}

void NewFile::commit() {
    close();
    try {
        if (existing_ == Existing::replace) {
            rename_over(temporary_, path_);
        } else if (!rename_if_absent(temporary_, path_)) {
            fail_as_taken();
        }
    } catch (const std::system_error& error) {
        fail("cannot write: {}", error.code().message());
    }
}

void write_file(const Path& path, ByteView bytes, Existing existing) {
    about(path.string(), [&] {
        NewFile file(path, existing);
        file.write(bytes);
        file.commit();
    });
}

bool is_temporary(const Path& path) {
    const std::string name = path.filename().string();
    return name.size() == 27 && name.starts_with(".texup-") && name.ends_with(".tmp");
}

void remove_abandoned_files(const Path& folder) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        if (!is_temporary(entry)) continue;
        if (const FileClaim claim = claim_abandoned(entry)) fs::remove(entry, ignored);
    }
}

}  // namespace texup
