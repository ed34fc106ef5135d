#include "batch/journal.hpp"

#include <algorithm>
#include <random>
#include <sstream>

#include "base/error.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view signature = "texup journal ", version = "2";

using Records = std::map<std::string, std::vector<Journal::Record>>;

std::string key_of(const Path& name) { return hash_of(bytes_of(name.generic_string())); }

// The line break comes first, so that a line cut by a kill or a full disk cannot spoil the next.
std::string line_of(const std::string& key, const Journal::Record& r) {
    return fmt::format("\n{} {} {} {} {} {} {}", key, r.output, r.output_stamp, r.input, r.input_stamp, r.options,
                       r.source);
}

Path new_segment(const Path& folder) {
    std::random_device random;
    return folder / fmt::format("{:08x}{:08x}.log", random(), random());
}

void add(std::vector<Journal::Record>& records, const Journal::Record& record) {
    if (std::ranges::find(records, record) == records.end()) records.push_back(record);
}

// False if the file has gone. Only a merged file ends in a line break.
bool read_segment(const Path& path, Records& records, bool& unfinished) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream && !fs::exists(path)) return false;
    if (!stream) fail("{}: cannot read this journal", path.string());
    size_t words = 7;
    unfinished = unfinished || stream.peek() == EOF;
    for (std::string line; std::getline(stream, line);) {
        unfinished = unfinished || stream.eof();
        if (line.ends_with('\r')) line.pop_back();  // after a checkout on Windows
        if (line == std::string(signature) + "1") {
            words = 6;
        } else if (line.size() > signature.size() && line.starts_with(signature) &&
                   line.substr(signature.size()) != version) {
            fail("{}: journal version {} is unknown to this texup, which reads up to version {}", path.string(),
                 line.substr(signature.size()), version);
        }
        if (line.size() != 33 * words - 1) continue;
        const auto word = [&](size_t i) { return line.substr(33 * i, 32); };
        add(records[word(0)],
            {word(1), word(2), word(3), word(4), word(5), words > 6 ? word(6) : std::string(Journal::unknown)});
    }
    return true;
}

std::vector<Path> segments_in(const Path& folder) {
    std::vector<Path> segments;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (entry.path().extension() == ".log") segments.push_back(entry);
    }
    return segments;
}

}  // namespace

std::string stamp_hash(const Path& path) { return hash_of(bytes_of(file_stamp(path))); }

Journal::Journal(const Path& output_folder) : folder_(output_folder / folder_name) {
    // A file that goes while we read has been merged into a new one.
    const auto read = [&](const Path& segment) { return read_segment(segment, records_, unfinished_); };
    for (int tries = 100; !std::ranges::all_of(segments_in(folder_), read); --tries) {
        if (tries == 0) fail("{}: cannot read this journal", folder_.string());
    }
}

std::vector<Journal::Record> Journal::records(const Path& name) const {
    const auto found = records_.find(key_of(name));
    return found == records_.end() ? std::vector<Record>{} : found->second;
}

bool Journal::wrote(const Path& name) const {
    const std::vector<Record> known = records(name);
    const Path path = folder_.parent_path() / name;
    if (std::error_code absent; known.empty() || !is_regular_file(path, absent)) return false;
    return std::ranges::count(known, stamp_hash(path), &Record::output_stamp) > 0 ||
           std::ranges::count(known, hash_of_file(path), &Record::output) > 0;
}

void Journal::append(const Path& name, const Record& record) {
    const std::lock_guard lock(mutex_);
    // Another run may take the file for that of an ended run in the moment before it is claimed.
    for (int tries = 3; !claim_ && tries > 0; --tries) {
        std::error_code reported_below;
        fs::create_directories(folder_, reported_below);
        segment_ = new_segment(folder_);
        stream_ = std::ofstream(segment_, std::ios::binary);
        stream_ << signature << version;
        claim_ = claim_file(segment_);
    }
    stream_.clear();
    if (!(stream_ << line_of(key_of(name), record) << std::flush))
        fail("cannot write the journal: {}", std::generic_category().message(errno));
}

void Journal::settle(const Path& name, const Record& record) {
    const std::lock_guard lock(mutex_);
    settled_[key_of(name)] = record;
}

void Journal::compact() {
    if (!claim_) return;
    // From here on a stamp stands for its file's bytes, so those must be safe first.
    flush_folder(folder_);
    stream_.close();
    claim_.reset();
    constexpr size_t most_open = 256;
    Records merged;
    std::vector<std::pair<Path, FileClaim>> ended;
    for (const Path& segment : segments_in(folder_)) {
        const FileClaim claim = ended.size() >= most_open ? nullptr
                                : segment == segment_     ? claim_file(segment)
                                                          : claim_abandoned(segment);
        if (claim && read_segment(segment, merged, unfinished_)) ended.emplace_back(segment, claim);
    }
    std::string text = fmt::format("{}{}", signature, version);
    for (auto& [key, records] : merged) {
        // What another run has added since we read the journal may be newer than what we saw.
        if (const auto settled = settled_.find(key); settled != settled_.end()) {
            std::erase_if(records, [&, &known = records_[key], &now = settled->second](const Record& record) {
                return record != now && (record.output == now.output || std::ranges::count(known, record) > 0);
            });
            add(records, settled->second);
        }
        for (const Record& record : records) text += line_of(key, record);
    }
    write_file(new_segment(folder_), bytes_of(text + "\n"), Existing::keep);
    for (const auto& [segment, claim] : ended) fs::remove(segment);
    remove_abandoned_files(folder_);
}

}  // namespace texup
