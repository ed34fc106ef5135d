#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdio>
#include <iostream>
#include <regex>
#include <utility>

#include "base/error.hpp"
#include "base/system.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

UINT earlier_code_page = 0;  // of the console

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

// It keeps no other program from doing anything. Null if there is no such file or folder.
std::shared_ptr<void> handle_of(const fs::path& path, DWORD access) {
    constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE file =
        CreateFileW(path.c_str(), access, share_all, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return file == INVALID_HANDLE_VALUE ? nullptr : std::shared_ptr<void>(file, CloseHandle);
}

HANDLE handle_of(Stream stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(static_cast<int>(stream))); }

}  // namespace

bool rename_if_absent(const fs::path& from, const fs::path& to) {
    if (MoveFileExW(from.c_str(), to.c_str(), 0)) return true;
    if (GetLastError() == ERROR_ALREADY_EXISTS) return false;
    throw std::system_error(last_error());
}

// A virus scanner holds a new file for a moment.
void rename_over(const fs::path& from, const fs::path& to) {
    for (int tries = 0; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING); ++tries) {
        if (GetLastError() != ERROR_ACCESS_DENIED && GetLastError() != ERROR_SHARING_VIOLATION)
            throw std::system_error(last_error());
        if (tries == 5)
            fail("cannot replace it: it is read-only, or another program has it open; close that and run again");
        Sleep(100);
    }
}

FileClaim claim_file(const fs::path& path) {
    const FileClaim claim = handle_of(path, GENERIC_READ);
    OVERLAPPED past_any_data{};  // a lock here blocks writes to its range
    past_any_data.OffsetHigh = 1U << 30;
    return claim &&
                   LockFileEx(claim.get(), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &past_any_data)
               ? claim
               : nullptr;
}

FileClaim claim_abandoned(const fs::path& path) { return claim_file(path); }

// Windows lets only an administrator flush a volume.
void flush_folder(const fs::path&) {}

std::string file_stamp(const fs::path& path) {
    const std::shared_ptr<void> file = handle_of(path, FILE_READ_ATTRIBUTES);
    FILE_BASIC_INFO times;
    LARGE_INTEGER size;
    if (!file || !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof(times)) ||
        !GetFileSizeEx(file.get(), &size))
        return "";
    return fmt::format("{} {} {}", size.QuadPart, times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
}

// The standard library takes the two slashes of \\server\share for one.
fs::path tidied(const fs::path& path) {
    const fs::path plain = path.lexically_normal();
    return path.generic_string().starts_with("//") || path.string().starts_with(R"(\\)") ? fs::path("\\") += plain
                                                                                         : plain;
}

fs::path real_path(const fs::path& path, std::error_code& problem) {
    std::wstring name(UNICODE_STRING_MAX_CHARS, 0);
    const std::shared_ptr<void> file = handle_of(path, FILE_READ_ATTRIBUTES);
    name.resize(file ? GetFinalPathNameByHandleW(file.get(), name.data(), UNICODE_STRING_MAX_CHARS, 0) : 0);
    problem = file ? std::error_code() : last_error();
    if (!file) return {};
    // Some drives, such as RAM disks, cannot say.
    if (name.empty()) return tidied(path.has_root_directory() ? path : fs::current_path() / path);
    return name.starts_with(LR"(\\?\UNC\)") ? L"\\" + name.substr(7) : name.substr(4);
}

std::string as_file_system_sees(const std::string& path) {
    std::wstring name = fs::path(path).wstring();
    CharLowerBuffW(name.data(), static_cast<DWORD>(name.size()));
    return fs::path(name).generic_string();
}

// No name can hold * or ?, and neither cmd nor PowerShell expands them.
std::vector<fs::path> paths_typed_as(const std::string& text) {
    const fs::path typed = text;
    std::vector<fs::path> found;
    WIN32_FIND_DATAW entry;
    HANDLE search = typed.filename().string().find_first_of("*?") == std::string::npos
                        ? INVALID_HANDLE_VALUE
                        : FindFirstFileW(typed.c_str(), &entry);
    if (search == INVALID_HANDLE_VALUE) return {typed};
    do {
        if (entry.cFileName[0] != '.') found.push_back(fs::path(typed).replace_filename(entry.cFileName));
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    std::ranges::sort(found);
    return found.empty() ? std::vector{typed} : found;
}

void check_name_is_allowed(const fs::path& path) {
    static const std::regex reserved(R"((con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?|.*[<>:"|?*].*)",
                                     std::regex::icase);
    for (const fs::path& name : path.relative_path()) {
        if (std::regex_match(name.string(), reserved))
            fail("Windows does not allow the name '{}'; choose another", name.string());
    }
}

void* module_symbol(const std::string& module, const char* symbol) {
    std::wstring program(UNICODE_STRING_MAX_CHARS, 0);
    program.resize(GetModuleFileNameW(nullptr, program.data(), UNICODE_STRING_MAX_CHARS));
    HMODULE library =
        LoadLibraryExW(module_path(program, module + ".dll").c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    FARPROC address = library ? GetProcAddress(library, symbol) : nullptr;
    if (!address) fail("{}.dll: {}", module, last_error().message());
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

bool is_terminal(Stream stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode);
}

void prepare_process() {
    for (const int stream : {0, 1, 2}) _setmode(stream, _O_BINARY);
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    if (DWORD mode = 0; GetConsoleMode(handle_of(Stream::error), &mode))
        SetConsoleMode(handle_of(Stream::error), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void end_by_signal(int) { end_process(static_cast<int>(STATUS_CONTROL_C_EXIT)); }

int end_process(int code) {
    std::cout.flush();
    std::fflush(nullptr);
    // A console that was opened for this process alone, as for a file dropped on it, would go before it can be read.
    if (DWORD others = 0; code != static_cast<int>(STATUS_CONTROL_C_EXIT) && is_terminal(Stream::input) &&
                          is_terminal(Stream::output) && GetConsoleProcessList(&others, 1) == 1) {
        std::fputs("Press Enter to close this window.", stderr);
        std::getchar();
    }
    SetConsoleOutputCP(earlier_code_page);
    // An ordinary exit stops all threads first, and then a module's pool may wait for them for ever.
    TerminateProcess(GetCurrentProcess(), code);
    return code;
}

}  // namespace texup

#include <dirent.h>

namespace {

struct Listing {
    HANDLE search = INVALID_HANDLE_VALUE;
    WIN32_FIND_DATAW found{};
    bool has_next = true;
    _wdirent entry{};
};

}  // namespace

extern "C" {

// The standard library turns a path into UTF-8, but text into a path by this, in the C locale (its bug 95048). The
// build puts this one, for UTF-8, in its place. A character of four bytes takes two calls, one for each of its halves.
size_t __wrap_mbrtowc(wchar_t* unit, const char* text, size_t size, mbstate_t* state) {
    static_assert(sizeof(mbstate_t) >= sizeof(wchar_t));
    wchar_t& waiting = *reinterpret_cast<wchar_t*>(state);
    if (waiting != 0) return *unit = std::exchange(waiting, 0), 1;
    const int length =
        std::clamp(std::countl_one(static_cast<unsigned char>(*text)), 1, static_cast<int>(std::min<size_t>(size, 4)));
    wchar_t units[4] = {};
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, length, units, 4);
    *unit = units[0];
    if (count == 2 && length == 4) waiting = units[1];
    return *text == 0 ? 0 : length - (waiting != 0);
}

// The standard library lists a folder through these. MinGW's own stop at 260 characters.
_WDIR* _wopendir(const wchar_t* path) {
    auto listing = std::make_unique<Listing>();
    listing->search = FindFirstFileW((std::filesystem::path(path) / "*").c_str(), &listing->found);
    errno = listing->search != INVALID_HANDLE_VALUE ? 0 : GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
    return errno == 0 ? reinterpret_cast<_WDIR*>(listing.release()) : nullptr;
}

_wdirent* _wreaddir(_WDIR* opened) {
    Listing& listing = *reinterpret_cast<Listing*>(opened);
    if (!listing.has_next) return nullptr;
    std::ranges::copy(listing.found.cFileName, listing.entry.d_name);
    listing.has_next = FindNextFileW(listing.search, &listing.found);
    return &listing.entry;
}

int _wclosedir(_WDIR* opened) {
    const std::unique_ptr<Listing> listing(reinterpret_cast<Listing*>(opened));
    return FindClose(listing->search) ? 0 : -1;
}
}
#endif
