#include "base/store.hpp"

#include <algorithm>

namespace texup {
namespace {

Path spelled_out(const Path& path) { return absolute(path.empty() ? "." : path).lexically_normal(); }

class Disk : public Store {
public:
    std::unique_ptr<std::istream> open(const Path& file) const override {
        return std::make_unique<std::ifstream>(open_file(file));
    }

    uint64_t size(const Path& file) const override {
        std::error_code absent;
        const uint64_t bytes = file_size(file, absent);
        return absent ? 0 : bytes;
    }

    bool holds(const Path& folder, const Path& file) const override {
        std::error_code absent;
        const Path real = real_path(folder.empty() ? "." : folder, absent);
        return !absent && is_regular_file(file, absent) && is_within(real_path(file, absent), real);
    }
};

}  // namespace

const Store& disk() {
    static const Disk store;
    return store;
}

bool is_within(const Path& path, const Path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

Path way_to(const Path& path, const Path& folder) { return spelled_out(path).lexically_relative(spelled_out(folder)); }

}  // namespace texup
