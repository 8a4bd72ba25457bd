#pragma once

// What the names of a log's files suggest. They only say where to look: content decides.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace latdb {

// "a.log.2.gz" gives "a.log.2".
std::string without_compression(const std::string& path);
// "logs/a.log.2.gz" and "logs/a.log-20260301" give "logs/a.log".
std::string without_rotation(const std::string& path);
// So do "logs/a-2026-03-01T10-00-00.000.log" and "logs/a.2026-03-01.0.log".
std::string without_rotation_or_date(const std::string& path);
// And "logs/a.2.log", though that may as well be a log of its own.
std::string without_any_rotation(const std::string& path);
// Whether the name ends as no writer's own file does: "a.log.1" or "a.gz".
bool is_surely_rotated(const std::string& path);

inline bool is_pattern(const std::string& path) {
  return path.find_first_of("*?[") != std::string::npos;
}

// From the root, through any links but one that the file itself is.
std::filesystem::path absolute_path(const std::string& path);
// For messages: from the working folder, if the file lies below that.
std::string short_path(const std::string& path);
// The absolute path at which the log is written that `path` is a file of.
std::string live_path_of(const std::string& path);

// The start of a file's name, which its rotations share: "a" for "logs/a-2026.log".
std::string stem_of(const std::filesystem::path& path);
std::vector<std::string> numbers_in_name(const std::filesystem::path& path);
// What two files have in common that were rotated by one rule: the path, less its numbers.
std::string shape_of(const std::string& path);

// The logs that a command was given, by their live paths.
struct NamedLog {
  bool is_read_live = false;   // Among its files is the one that is being written.
  bool is_named_live = false;  // That was named by the live path itself.
};
using NamedLogs = std::map<std::string, NamedLog>;

}  // namespace latdb
