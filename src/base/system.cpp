#include "base/system.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <csignal>
#include <fstream>
#include <system_error>

#include "base/error.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace texup {
namespace fs = std::filesystem;
namespace {

// The system's own search would also take a module from the working folder, or from another release.
fs::path module_path(const fs::path& program, const std::string& name) {
    const char* named = std::getenv("TEXUP_MODULES");
    const fs::path folder = program.parent_path(), installed = (folder / TEXUP_MODULE_FOLDER / name).lexically_normal();
    if (named && *named != 0 && exists(fs::absolute(named) / name)) return fs::absolute(named) / name;
    return exists(folder / name) ? folder / name : installed;
}

}  // namespace

#ifdef _WIN32

bool rename_if_absent(const fs::path& from, const fs::path& to) {
    if (MoveFileExW(from.c_str(), to.c_str(), 0)) return true;
    if (GetLastError() == ERROR_ALREADY_EXISTS) return false;
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

FileClaim claim_file(const fs::path& path) {
    constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file = CreateFileW(path.c_str(), GENERIC_READ, share_all, nullptr, OPEN_EXISTING, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE) return nullptr;
    FileClaim claim(file, CloseHandle);
    OVERLAPPED past_any_data{};  // a lock here blocks writes to its range
    past_any_data.OffsetHigh = 1U << 30;
    return LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &past_any_data) ? claim
                                                                                                          : nullptr;
}

FileClaim claim_abandoned(const fs::path& path) { return claim_file(path); }

// Windows lets only an administrator flush a volume.
void flush_folder(const fs::path&) {}

std::string file_stamp(const fs::path& path) {
    std::error_code absent;
    const auto size = fs::file_size(path, absent);
    return absent ? "" : fmt::format("{} {}", size, fs::last_write_time(path, absent).time_since_epoch().count());
}

void* module_symbol(const std::string& module, const char* symbol) {
    std::wstring program(32768, 0);
    program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
    HMODULE library =
        LoadLibraryExW(module_path(program, module + ".dll").c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    FARPROC address = library ? GetProcAddress(library, symbol) : nullptr;
    if (!address) fail("{}.dll: {}", module, std::system_category().message(static_cast<int>(GetLastError())));
    return reinterpret_cast<void*>(address);
}

void set_environment(const char* name, const char* value) { _putenv_s(name, value); }

int cpu_quota() { return INT_MAX; }

uint64_t usable_memory() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof(status);
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

void prefer_huge_pages(void*, size_t) {}

bool is_terminal(Stream stream) { return _isatty(static_cast<int>(stream)) != 0; }

void prepare_process() {}

#else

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
    void* library = dlopen(module_path(fs::read_symlink("/proc/self/exe"), "lib" + module + ".so").c_str(), RTLD_LAZY);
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

#endif

}  // namespace texup
