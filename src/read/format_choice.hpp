#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/read/format.hpp"

namespace latdb {

struct FormatChoice {
  const Format* reader = nullptr;
  ReadOptions options;  // The user's, with those of a format file.
  std::string name;
  std::vector<std::string> notes{};
  std::vector<std::string> yielded{};  // The formats that gave way to a latency among their lines.
};

// The format that the options name, or else the file's opening shows. Throws if there is none, or
// if it is one that holds no samples.
FormatChoice choose_format(const Input& input, const ReadOptions& options);

// Whether a record needs only the file's opening to be read, so that the file can be read in parts.
bool is_log_format(const Format& reader);

struct FormatListing {
  std::string name;
  std::string about;
  std::string source;  // "reader", "format file", or the path of a user's.
  std::string text{};  // Of a format file.
};

// What --from takes, with the format files in `folders`, by name.
std::vector<FormatListing> list_formats(std::span<const std::string> folders);

}  // namespace latdb
