#pragma once

#include <map>

#include "ext/base/error.hpp"
#include "src/race/repository.hpp"

namespace latdb {

// A commit and the folder in which it was built.
struct Build {
  Commit commit;
  std::string folder;
  // Files of the user's checkout that the commit has otherwise, and so its benchmark must not read.
  std::vector<std::filesystem::path> foreign_files{};
};

struct BuildFailure : Error {
  using Error::Error;
};

// Builds commits of the repository that latdb runs in, each in a temporary copy. All the copies'
// paths are equally long, since that length alone can move a program's time.
class Builds {
 public:
  // `command` is that of --build, and may be empty. Throws if `benchmark` would not use the builds.
  Builds(std::string command, std::string_view benchmark);

  const Repository& repository() const { return repository_; }
  // These throw a BuildFailure with the end of the build's output. A commit is built only once.
  const Build& of(const Commit& commit);
  // The files at `ignored` are left out.
  Build of_working_tree(std::span<const std::string> ignored);

 private:
  std::filesystem::path next_folder() { return workshop_.path(fmt::format("{:06}", ++copies_)); }
  Build build(const Commit& commit, const std::filesystem::path& copy, const std::string& title);

  std::string command_;
  std::string benchmark_;
  Workshop workshop_;
  Repository repository_{workshop_, "."};
  std::map<std::string, Build> built_;  // By hash.
  int copies_ = 0;
};

}  // namespace latdb
