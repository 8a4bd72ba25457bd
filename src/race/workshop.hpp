#pragma once

#include <filesystem>

#include "src/race/children.hpp"

namespace latdb {

// A private temporary folder, and the commands that work in it. Both end with this, or with latdb.
class Workshop {
 public:
  Workshop() : children_(folder_.path) {}

  std::string path(std::string_view name) const { return folder_.path / name; }
  // Its path. It is new, so that nothing left running earlier can write into it.
  std::string new_file(std::string_view name, std::string_view content = {}) const;
  const Children& children() const { return children_; }

  // Runs `text` in `folder`, and returns its stdout. If it fails, throws `what`, how it ended and
  // its stderr.
  std::string output_of(const std::string& text, const std::string& folder,
                        std::string_view what) const;

 private:
  struct Folder {
    Folder();
    ~Folder() { remove_folder(path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    std::filesystem::path path;
  };

  Folder folder_;
  Children children_;  // They end before their folder goes.
};

// The variables for a command that runs in `folder`, if that is not empty. Those that a git hook
// sets would lead its git back to the user's own repository.
std::vector<std::string> variables_in(const std::string& folder);

// For a message: the end of a file. Each line is indented, and begins with its line break.
std::string last_lines(const std::string& path, std::size_t most_lines = 40);

}  // namespace latdb
