#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// The calls that differ between operating systems.
namespace texup {

// Renames atomically. False if `to` exists, which then stays as it is.
bool rename_if_absent(const std::filesystem::path& from, const std::filesystem::path& to);

void rename_over(const std::filesystem::path& from, const std::filesystem::path& to);

// Without its dots and doubled slashes, by its name alone.
std::filesystem::path tidied(const std::filesystem::path& path);

// Of something that exists, wherever links lead.
std::filesystem::path real_path(const std::filesystem::path& path);
std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& problem);

// The same for two spellings that the file system takes for one.
std::string as_file_system_sees(const std::string& path);

// What an argument names, where the shell has not expanded its wildcards.
std::vector<std::filesystem::path> paths_typed_as(const std::string& text);

void check_name_is_allowed(const std::filesystem::path& path);

// Marks a file as in use until the result is dropped or the process dies. Null if another holds it, or it is gone.
using FileClaim = std::shared_ptr<void>;
FileClaim claim_file(const std::filesystem::path& path);

// The same for a file that another run made. Where locks do not work, it must also have lain untouched for a day.
FileClaim claim_abandoned(const std::filesystem::path& path);

// Waits until all that was written to the folder's file system is on the disk.
void flush_folder(const std::filesystem::path& folder);

// Text that changes whenever the file may have. Empty if there is no such file.
std::string file_stamp(const std::filesystem::path& path);

// Loads a module by its full path, and finds a symbol in it. It lies in the folder that TEXUP_MODULES names, beside the
// program, or in the program's private folder.
void* module_symbol(const std::string& module, const char* symbol);
std::filesystem::path module_path(const std::filesystem::path& program, const std::string& name);

void set_environment(const char* name, const char* value);

// What this process may use, within its container's limits.
int cpu_quota();
uint64_t usable_memory();

// A hint for a large block that is not yet touched, and will be read along many rows at once.
void prefer_huge_pages(void* memory, size_t bytes);

enum class Stream { input, output, error };
bool is_terminal(Stream stream);

// Makes a write past a file size limit fail like any other, where it would end the process. Also has the allocator
// keep freed tiles for the next, where it would return them to the system and fault them in again.
void prepare_process();

// Ends the process as if it had not caught the signal.
void end_by_signal(int number);

// Ends the process with that code, or gives it back for main() to return.
int end_process(int code);

}  // namespace texup
