#include "src/race/workshop.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {

Workshop::Folder::Folder() {
  std::string name = std::filesystem::absolute(temporary_folder()) / "latdb-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("cannot create {}: {}", temporary_file_name("a folder for the commands' output"),
                std::strerror(errno));
  }
  path = name;
}

// The folder keeps it private, and a mode that did so would pass to the database and the page.
std::string Workshop::new_file(std::string_view name, std::string_view content) const {
  std::string place = path(name);
  std::filesystem::remove_all(place);
  const Descriptor file(open(place.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) throw Error("cannot create {}: {}", place, std::strerror(errno));
  file.write_fully(content, place);
  return place;
}

std::string Workshop::output_of(const std::string& text, const std::string& folder,
                                std::string_view what) const {
  const ChildCommand command{text, new_file("output"), new_file("errors"), folder,
                             variables_in(folder)};
  const std::string failure = children_.run(command).failure;
  if (!failure.empty()) throw Error("{} {}{}", what, failure, last_lines(command.errors));
  std::ifstream file(command.out);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> variables_in(const std::string& folder) {
  if (folder.empty()) return {};
  return {"PWD=" + folder, "GIT_DIR",        "GIT_WORK_TREE",       "GIT_INDEX_FILE",
          "GIT_PREFIX",    "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
}

std::string last_lines(const std::string& path, std::size_t most_lines) {
  const auto most_bytes = static_cast<std::streamoff>(most_lines * 200);
  std::ifstream file(path, std::ios::ate);
  const std::streamoff start = std::max<std::streamoff>(file.tellg() - most_bytes, 0);
  file.seekg(start);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  if (trim(text).empty()) return "";
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  std::string quoted = start > 0 || lines.size() > most_lines ? "\n  ..." : "";
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), most_lines))) {
    (quoted += "\n  ") += line;
  }
  return quoted;
}

}  // namespace latdb
