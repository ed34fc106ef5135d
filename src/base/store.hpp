#pragma once

#include <memory>

#include "base/file.hpp"

namespace texup {

// Where inputs lie: on the disk, or inside an asset. Threads may share one.
class Store {
public:
    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    virtual std::unique_ptr<std::istream> open(const Path& file) const = 0;

    // 0 for a file that is missing.
    virtual uint64_t size(const Path& file) const = 0;

    // Whether it is a file that lies below `folder`, wherever links lead.
    virtual bool holds(const Path& folder, const Path& file) const = 0;

    Bytes read(const Path& file) const { return read_all(*open(file)); }
};

const Store& disk();

// Whether `path` is `folder` or lies below it, by their names alone.
bool is_within(const Path& path, const Path& folder);

// The way from a folder to a path, by their names alone.
Path way_to(const Path& path, const Path& folder);

}  // namespace texup
