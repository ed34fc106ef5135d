#include "asset/zip_source.hpp"

#include <memory>

#include "base/context.hpp"

namespace texup {
namespace {

struct ZipStreams {
    std::istream& stream;
    uint64_t start;
    zip_stat_t status;
    std::ostream* const* target;
    uint64_t place = 0;
    zip_error_t error{};

    int64_t failed(int code) {
        zip_error_set(&error, code, errno);
        return -1;
    }

    int64_t read(char* data, uint64_t length) {
        if (should_stop()) return failed(ZIP_ER_CANCELLED);
        const auto count = static_cast<int64_t>(std::min(length, status.comp_size - place));
        if (!stream.seekg(static_cast<int64_t>(start + place)).read(data, count)) return failed(ZIP_ER_READ);
        place += count;
        return count;
    }

    int64_t on_reading(void* data, uint64_t length, zip_source_cmd_t command) {
        switch (command) {
            case ZIP_SOURCE_SUPPORTS: return target ? ZIP_SOURCE_SUPPORTS_WRITABLE : ZIP_SOURCE_SUPPORTS_READABLE;
            case ZIP_SOURCE_OPEN: place = 0; return 0;
            case ZIP_SOURCE_READ: return read(static_cast<char*>(data), length);
            case ZIP_SOURCE_TELL: return static_cast<int64_t>(place);
            case ZIP_SOURCE_STAT: *static_cast<zip_stat_t*>(data) = status; return sizeof(status);
            case ZIP_SOURCE_ERROR: return zip_error_to_data(&error, data, length);
            case ZIP_SOURCE_SEEK: {
                const int64_t next = zip_source_seek_compute_offset(place, status.comp_size, data, length, &error);
                if (next >= 0) place = next;
                return next < 0 ? -1 : 0;
            }
            default: return target && *target ? on_writing(**target, data, length, command) : 0;
        }
    }

    int64_t on_writing(std::ostream& out, void* data, uint64_t length, zip_source_cmd_t command) {
        const auto count = static_cast<int64_t>(length);
        if (command == ZIP_SOURCE_TELL_WRITE) return out.tellp();
        if (command == ZIP_SOURCE_WRITE)
            return out.write(static_cast<char*>(data), count) ? count : failed(ZIP_ER_WRITE);
        if (command != ZIP_SOURCE_SEEK_WRITE) return 0;
        const auto [offset, whence] = *static_cast<zip_source_args_seek_t*>(data);
        const auto from = whence == SEEK_SET ? std::ios::beg : whence == SEEK_CUR ? std::ios::cur : std::ios::end;
        return out.seekp(offset, from) ? 0 : failed(ZIP_ER_WRITE);
    }
};

zip_int64_t on_command(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    if (command != ZIP_SOURCE_FREE) return static_cast<ZipStreams*>(state)->on_reading(data, length, command);
    delete static_cast<ZipStreams*>(state);
    return 0;
}

}  // namespace

zip_source_t* zip_source_of(std::istream& stream, uint64_t start, const zip_stat_t& status,
                            std::ostream* const* target) {
    auto state = std::make_unique<ZipStreams>(ZipStreams{stream, start, status, target});
    zip_source_t* source = zip_source_function_create(on_command, state.get(), nullptr);
    if (!source) throw std::bad_alloc();
    static_cast<void>(state.release());  // the source frees it
    return source;
}

}  // namespace texup
