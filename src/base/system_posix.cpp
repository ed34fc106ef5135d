#ifndef _WIN32
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <csignal>
#include <fstream>

#include "base/error.hpp"
#include "base/system.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

// The least of a limit over this process's control group and those above it. `read` gives 0 for none.
template <class Read>
double tightest_limit(double limit, const std::string& v1_controller, Read read) {
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool v2 = line.starts_with("0::");
        if (!v2 && line.find(v1_controller) == std::string::npos) continue;
        const fs::path root = fs::path("/sys/fs/cgroup") / (v2 ? "" : v1_controller);
        for (fs::path group = line.substr(line.find('/'));; group = group.parent_path()) {
            if (const double value = read(root / group.relative_path(), v2); value > 0) limit = std::min(limit, value);
            if (!group.has_relative_path()) break;
        }
    }
    return limit;
}

// The lock is on one byte past any data: over SMB a lock blocks writes to its range, even our own.
FileClaim claimed(const fs::path& path, bool without_locks) {
    std::FILE* file = std::fopen(path.c_str(), "r+");
    if (!file) return nullptr;
    FileClaim claim(file, std::fclose);
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_start = off_t{1} << 62;
    range.l_len = 1;
    const bool ours =
        fcntl(fileno(file), F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES && without_locks);
    return ours && fs::exists(path) ? claim : nullptr;
}

}  // namespace

bool rename_if_absent(const fs::path& from, const fs::path& to) {
    if (link(from.c_str(), to.c_str()) == 0) {
        fs::remove(from);
        return true;
    }
    // FAT and some network shares have no hard links, and leave only a look before the rename.
    if (errno == EEXIST || fs::exists(fs::symlink_status(to))) return false;
    fs::rename(from, to);
    return true;
}

FileClaim claim_file(const fs::path& path) { return claimed(path, true); }

FileClaim claim_abandoned(const fs::path& path) {
    std::error_code gone;
    return claimed(path, fs::last_write_time(path, gone) < fs::file_time_type::clock::now() - std::chrono::hours(24));
}

void flush_folder(const fs::path& folder) {
    const int handle = open(folder.c_str(), O_RDONLY | O_DIRECTORY);
    const int problem = handle < 0 || syncfs(handle) != 0 ? errno : 0;
    if (handle >= 0) close(handle);
    if (problem != 0) fail("cannot flush {}: {}", folder.string(), std::generic_category().message(problem));
}

std::string file_stamp(const fs::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return "";
    // The change time, unlike the modification time, cannot be set back.
    return fmt::format("{} {} {}.{}", status.st_size, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void* module_symbol(const std::string& module, const char* symbol) {
    // A library has its modules beside itself, and not beside the program that loaded it.
    Dl_info ignored;
    link_map* own = nullptr;
    dladdr1(reinterpret_cast<void*>(&module_symbol), &ignored, reinterpret_cast<void**>(&own), RTLD_DL_LINKMAP);
    const fs::path program = own && *own->l_name != 0 ? fs::absolute(own->l_name) : fs::read_symlink("/proc/self/exe");
    void* library = dlopen(module_path(program, "lib" + module + ".so").c_str(), RTLD_LAZY);
    void* address = library ? dlsym(library, symbol) : nullptr;
    if (!address) fail("{}", dlerror());
    return address;
}

void set_environment(const char* name, const char* value) { setenv(name, value, 1); }

int cpu_quota() {
    return static_cast<int>(std::ceil(tightest_limit(INT_MAX, "cpu", [](const fs::path& group, bool v2) {
        double quota = 0, period = 1;
        if (v2) {
            std::ifstream(group / "cpu.max") >> quota >> period;
        } else {
            std::ifstream(group / "cpu.cfs_quota_us") >> quota;
            std::ifstream(group / "cpu.cfs_period_us") >> period;
        }
        return quota / period;
    })));
}

uint64_t usable_memory() {
    const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    return static_cast<uint64_t>(tightest_limit(installed, "memory", [](const fs::path& group, bool v2) {
        double bytes = 0;
        std::ifstream(group / (v2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes;
        return bytes;
    }));
}

void prefer_huge_pages(void* memory, size_t bytes) {
    constexpr size_t huge_page = size_t{2} << 20;
    if (std::align(huge_page, huge_page, memory, bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
}

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

void prepare_process() {
    std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

fs::path tidied(const fs::path& path) { return path.lexically_normal(); }

fs::path real_path(const fs::path& path, std::error_code& problem) { return fs::canonical(path, problem); }

std::string as_file_system_sees(const std::string& path) { return path; }

std::vector<fs::path> paths_typed_as(const std::string& text) { return {text}; }

void check_name_is_allowed(const fs::path&) {}

void rename_over(const fs::path& from, const fs::path& to) { fs::rename(from, to); }

void end_by_signal(int number) { std::raise(number); }

int end_process(int code) { return code; }

}  // namespace texup
#endif
