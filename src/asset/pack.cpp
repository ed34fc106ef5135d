#include <isa-l/crc.h>

#include <mutex>

#include "asset/asset.hpp"
#include "asset/zip_source.hpp"
#include "base/context.hpp"
#include "base/error.hpp"
#include "io/deflate.hpp"

namespace texup {
namespace {

// A flat TGA of 8192² is just below this size. A larger entry that shrank so far is no texture.
constexpr uint64_t suspect_size = uint64_t{300} << 20, suspect_ratio = 100;

bool is_past_limits(const zip_stat_t& entry) {
    return entry.size > memory_limit() / 4 ||
           (entry.size > suspect_size && entry.size / suspect_ratio > entry.comp_size);
}

class Pack : public Asset {
public:
    Pack(const Store& store, const Path& path) : Asset(path), file_(store.open(path)) {
        zip_stat_t whole;
        zip_stat_init(&whole);
        whole.size = whole.comp_size = store.size(path);
        whole.valid = ZIP_STAT_SIZE;
        if (whole.size == 0) fail("the file is empty");
        zip_source_t* source = zip_source_of(*file_, 0, whole, &target_);
        zip_error_t error{};
        zip_.reset(zip_open_from_source(source, 0, &error));
        if (!zip_) zip_source_free(source);
        if (!zip_) fail("not a zip file, or a damaged one: {}", cause_of(error));
        uint64_t room = whole.size;
        for (int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
            zip_stat_t& entry = entries_.emplace_back();
            check(zip_stat_index(zip_.get(), index, 0, &entry) == 0, "it is damaged");
            if (entry.encryption_method != ZIP_EM_NONE) fail("it is encrypted; unpack it with its password first");
            if (entry.comp_size > room) fail("it is damaged: its entries overlap, or are cut short");
            room -= entry.comp_size;
            add_member(entry);
        }
    }

    std::unique_ptr<std::istream> open(const Path& file) const override {
        const zip_stat_t& entry = entry_of(file);
        std::string bytes;
        bytes.reserve(entry.size);
        read_entry(entry, [&](std::string_view part) { bytes += part; });
        return std::make_unique<std::istringstream>(std::move(bytes));
    }

    void prepare(const std::vector<Path>& wanted, const Path& output) override {
        output_ = output;
        for (const Path& file : wanted) entry_of(file);
        for (const zip_stat_t& entry : entries_) {
            if (!is_past_limits(entry)) read_entry(entry, [](std::string_view) {});
        }
    }

    // libzip takes entries only when it writes them all, in order. Until then they wait, packed, beside the output.
    void replace(const Path& member, const std::string& extension, ByteView bytes) override {
        zip_stat_t status = entry_of(member);
        // Here, because libzip would deflate on one thread, and slowly.
        Bytes packed =
            status.comp_method == ZIP_CM_STORE || bytes.size() > 1U << 30 ? Bytes() : deflated(bytes, Deflate::last);
        if (packed.size() >= bytes.size()) packed.clear();
        const ByteView stored = packed.empty() ? bytes : packed;
        status.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC | ZIP_STAT_MTIME;
        status.size = bytes.size();
        status.comp_size = stored.size();
        status.comp_method = packed.empty() ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
        status.crc = crc32_gzip_refl(0, bytes.data(), bytes.size());
        const std::lock_guard lock(mutex_);
        if (!waiting_) waiting_.emplace(output_, Existing::replace);
        const uint64_t start = waiting_->stream().tellp();
        waiting_->write(stored);
        changes_.push_back({status, start, extension == member.extension() ? "" : extension});
    }

    void write(Sink& sink, const std::string& /*uri*/) override {
        if (!waiting_) {
            sink.stream() << file_->seekg(0).rdbuf();
            return;
        }
        if (!waiting_->stream().flush()) waiting_->close();  // which reports it
        for (const auto& [status, start, extension] : changes_) {
            zip_source_t* source = zip_source_of(waiting_->stream(), start, status);
            const bool replaced = zip_file_replace(zip_.get(), status.index, source, 0) == 0;
            if (!replaced) zip_source_free(source);
            check(replaced && (status.comp_method != ZIP_CM_STORE ||
                               zip_set_file_compression(zip_.get(), status.index, ZIP_CM_STORE, 0) == 0),
                  "cannot write");
            if (extension.empty()) continue;
            std::string name = zip_get_name(zip_.get(), status.index, ZIP_FL_ENC_RAW);
            name.replace(name.rfind('.'), std::string::npos, extension);
            check(zip_file_rename(zip_.get(), status.index, name.c_str(), 0) == 0, "cannot name an entry " + name);
        }
        target_ = &sink.stream();
        check(zip_close(zip_.get()) == 0, "cannot write");
        static_cast<void>(zip_.release());  // closing has freed it
    }

private:
    struct Change {
        zip_stat_t status;
        uint64_t start;         // in the file that waits
        std::string extension;  // if it gets another
    };

    static std::string cause_of(zip_error_t& error) {
        std::string cause = zip_error_strerror(&error);
        zip_error_fini(&error);
        return cause;
    }

    void check(bool succeeded, const std::string& what) const {
        check_stop();
        if (!succeeded) fail("{}: {}", what, zip_strerror(zip_.get()));
    }

    void add_member(const zip_stat_t& entry) {
        std::string name = entry.name;
        std::ranges::replace(name, '\\', '/');
        name.erase(0, name.find_first_not_of('/'));
        if (name.empty() || name.ends_with('/')) return;
        if (indices_.count(key(path_of(name))) == 0) members_.push_back({name});
        indices_.emplace(key(path_of(name)), entry.index);
        sizes_[key(path_of(name))] = entry.size;
    }

    const zip_stat_t& entry_of(const Path& file) const {
        const auto [first, end] = indices_.equal_range(key(file));
        const zip_stat_t& entry = entries_[first->second];
        if (std::next(first) != end) fail("it has several entries that are named {}", entry.name);
        if (is_past_limits(entry))
            fail("{} expands to {} MB, which is past the limit; --exclude keeps it as it is", entry.name,
                 entry.size >> 20);
        return entry;
    }

    // libzip checks the checksum at the end, but not that an entry stops at its stated size.
    void read_entry(const zip_stat_t& entry, const std::function<void(std::string_view)>& take) const {
        const std::lock_guard lock(mutex_);
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip_.get(), entry.index, 0),
                                                                      zip_fclose);
        check(file != nullptr, fmt::format("{} cannot be read", entry.name));
        std::vector<char> part(std::min<uint64_t>(entry.size + 1, 1 << 18));
        for (uint64_t total = 0;;) {
            const int64_t count = zip_fread(file.get(), part.data(), part.size());
            check_stop();
            if (count < 0) fail("it is damaged: {}: {}", entry.name, zip_file_strerror(file.get()));
            if ((total += count) > entry.size) fail("it is damaged: {} expands past its stated size", entry.name);
            if (count == 0) return;
            take({part.data(), static_cast<size_t>(count)});
        }
    }

    std::unique_ptr<std::istream> file_;
    std::ostream* target_ = nullptr;
    Path output_;
    std::optional<NewFile> waiting_;
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
    std::vector<zip_stat_t> entries_;
    std::multimap<Path, uint64_t> indices_;
    std::vector<Change> changes_;
    mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Asset> open_pack(const Store& store, const Path& path) { return std::make_unique<Pack>(store, path); }

}  // namespace texup
