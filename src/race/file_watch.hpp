#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "src/system/descriptor.hpp"

namespace latdb {

// Notices that any process opens one of some files, as far as the system has room to watch them.
class FileWatch {
 public:
  explicit FileWatch(std::span<const std::filesystem::path> files);

  // One that was opened since the last call.
  std::optional<std::filesystem::path> take_opened() const;

 private:
  Descriptor events_;
  std::map<int, std::filesystem::path> files_;  // By the number of the watch.
};

}  // namespace latdb
