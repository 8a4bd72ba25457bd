#pragma once

#include "src/race/workshop.hpp"

namespace latdb {

struct Commit {
  // As messages call it: the start of the hash, and "-dirty" if it has that.
  std::string brief() const { return hash.substr(0, 7) + (is_dirty ? "-dirty" : ""); }

  std::string hash;
  std::vector<std::string> parents;
  std::string subject;
  bool is_dirty = false;  // It stands for a working tree that differs from it.
};

// A git checkout, which is only ever read.
class Repository {
 public:
  // The one that `folder` is in. Throws if there is none.
  Repository(const Workshop& workshop, const std::filesystem::path& folder);

  // The way from its top to that folder.
  const std::string& prefix() const { return prefix_; }

  // Whether `path` is a compiled program in its working tree.
  bool holds_program(const std::filesystem::path& path) const;

  // Throws if `name` is none.
  Commit find(const std::string& name) const;
  // HEAD, and whether the working tree differs from it. The files at `ignored` do not count.
  Commit working_tree(std::span<const std::string> ignored) const;
  // The full paths of the files that `commit` has too, but with another content.
  std::vector<std::filesystem::path> files_unlike(const Commit& commit) const;
  // Empty if they have none.
  std::string merge_base(const Commit& one, const Commit& other) const;
  // From `first` to `last`, each a parent of the next: the first parent, wherever that leads back
  // to `first`. Empty if `last` does not descend from it.
  std::vector<Commit> line(const Commit& first, const Commit& last) const;

  // These make `to` a checkout of its own, which borrows this one's objects. It has the submodules
  // that this one has.
  void copy_commit(const std::string& hash, const std::filesystem::path& to) const;
  void copy_working_tree(const std::filesystem::path& to,
                         std::span<const std::string> ignored) const;

 private:
  // Returns what it prints, without the last line break. `arguments` are for the shell.
  std::string git(const std::string& arguments, const std::string& environment = "") const;
  std::vector<Commit> commits(const std::string& arguments) const;
  // The paths that `git ls-files` lists with these options, less those `ignored`.
  std::vector<std::string> files(const std::string& options,
                                 std::span<const std::string> ignored) const;
  bool has_checkout_at(const std::string& path) const;
  void start_copy(const std::string& hash, const std::filesystem::path& to, bool with_files) const;

  const Workshop& workshop_;
  std::filesystem::path top_;
  std::string prefix_;
};

}  // namespace latdb
