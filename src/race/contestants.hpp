#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "src/race/children.hpp"

namespace latdb {

constexpr std::array<const char*, 2> side_names{"base", "head"};

// How to run a race's two commands: the options of the same names.
struct RaceCommands {
  std::array<std::string, 2> commands;
  std::string prepare;
  bool time = false;
  std::optional<double> timeout_s;
};

// Runs the commands of a race, and keeps each side's latest result in a temporary folder.
class Contestants {
 public:
  explicit Contestants(RaceCommands commands);

  // Both sides once: base first in odd rounds, and head in even ones. Warm-up rounds are numbered
  // apart. Throws, with the round and the command's stderr, if one fails or is interrupted.
  void run_round(std::int64_t round, bool is_warmup);

  // The file or folder that holds the side's samples, in a format that latdb reads.
  std::string result(std::size_t side) const { return file(side, "result"); }
  // For a message: the end of what the side's last command wrote to stderr, on lines of its own.
  std::string last_words(std::size_t side) const;

 private:
  class Folder {
   public:
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    std::filesystem::path path;
  };

  std::string file(std::size_t side, std::string_view kind) const;
  void run_side(std::size_t side, std::int64_t round, bool is_warmup);

  RaceCommands commands_;
  Folder folder_;
  Children children_;  // They end before their folder goes.
};

}  // namespace latdb
