#pragma once

#include <map>
#include <mutex>

#include "base/file.hpp"

namespace texup {

// Remembers which files in an output folder texup wrote, and from what. docs/developing.md gives the format.
// Threads may share one, and several processes one folder: each appends to a file of its own.
class Journal {
public:
    static constexpr std::string_view folder_name = ".texup-journal";

    // Every field is a hash. A stamp spares reading a file that has not been touched.
    struct Record {
        std::string output, output_stamp;
        std::string input, input_stamp;
        std::string options;
        std::string source;  // the way from the output's folder to the input's; `unknown` from version 1

        auto operator<=>(const Record&) const = default;
    };

    static constexpr std::string_view unknown = "00000000000000000000000000000000";

    // Only reads; nothing is written before the first append().
    explicit Journal(const Path& output_folder);

    // What has been written under that name, relative to the output folder.
    std::vector<Record> records(const Path& name) const;

    // Whether the file of that name is one that texup wrote, and is unchanged.
    bool wrote(const Path& name) const;

    // Whether a run was still writing when this was read, or had died. It may have lost its last records.
    bool has_unfinished_run() const { return unfinished_; }

    void append(const Path& name, const Record& record);

    // The file is as `record` says, so the others for its name can be forgotten.
    void settle(const Path& name, const Record& record);

    // If this run appended, flushes its outputs to the disk, and then merges its file with those of runs that have
    // ended.
    void compact();

private:
    Path folder_;
    std::map<std::string, std::vector<Record>> records_;  // as they were read
    std::map<std::string, Record> settled_;
    std::ofstream stream_;
    Path segment_;
    FileClaim claim_;
    bool unfinished_ = false;
    std::mutex mutex_;
};

std::string stamp_hash(const Path& path);

}  // namespace texup
