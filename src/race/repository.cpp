#include "src/race/repository.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

namespace fs = std::filesystem;

constexpr const char* untracked_files = "--others --exclude-standard";

// Of what git prints with -z.
std::vector<std::string> entries_of(std::string_view text) {
  std::vector<std::string> entries;
  for (const std::string_view entry : split(text, '\0')) {
    if (!entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

}  // namespace

Repository::Repository(const Workshop& workshop, const fs::path& folder)
    : workshop_(workshop), top_(fs::absolute(folder)) {
  prefix_ = git("rev-parse --show-prefix");
  top_ = git("rev-parse --show-toplevel");
}

// The settings keep git from writing an index of its own accord, or starting a daemon.
std::string Repository::git(const std::string& arguments, const std::string& environment) const {
  std::string text = workshop_.output_of(
      fmt::format("{} GIT_OPTIONAL_LOCKS=0 git -c core.fsmonitor= -c core.splitIndex=false {}",
                  environment, arguments),
      top_, "git");
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::vector<Commit> Repository::commits(const std::string& arguments) const {
  std::vector<Commit> found;
  for (const std::string& entry :
       entries_of(git("log -z --no-show-signature --encoding=UTF-8 --format='%H %P%n%s' " +
                      arguments + " --"))) {
    const std::size_t end = entry.find('\n');
    std::vector<std::string_view> hashes;
    split_words(std::string_view(entry).substr(0, end), hashes);
    found.push_back(
        {std::string(hashes.at(0)), {hashes.begin() + 1, hashes.end()}, entry.substr(end + 1)});
  }
  return found;
}

bool Repository::holds_program(const fs::path& path) const {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown) ||
      fs::relative(path, top_, unknown).native().starts_with("../"))
    return false;
  std::string opening(4, '\0');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
  return opening == "\177ELF";
}

std::vector<fs::path> Repository::files_unlike(const Commit& commit) const {
  std::vector<fs::path> paths;
  // Each entry has the lines added and removed, and then the path, with tabs between them.
  for (const std::string& entry : entries_of(git(
           "diff-index -z --numstat --diff-filter=M --ignore-submodules " + commit.hash + " --"))) {
    if (!entry.starts_with("0\t0\t"))
      paths.push_back(top_ / entry.substr(entry.find('\t', entry.find('\t') + 1) + 1));
  }
  return paths;
}

Commit Repository::find(const std::string& name) const {
  // Two steps, since a name such as :/text would take in the suffix.
  const auto resolve = [this](const std::string& text) {
    return git("rev-parse --quiet --verify --end-of-options " + as_shell_word(text) + " || true");
  };
  const std::string hash = resolve(resolve(name) + "^{commit}");
  if (hash.empty() || hash.starts_with('^')) {
    throw Error("{} is no commit of this repository{}", in_quotes(name),
                git("rev-parse --is-shallow-repository") == "true"
                    ? ", which is a shallow clone; git fetch can bring it"
                    : "");
  }
  return commits("-1 " + hash).at(0);
}

Commit Repository::working_tree(std::span<const std::string> ignored) const {
  Commit head = find("HEAD");
  // An empty one may be where the shell is about to put latdb's output.
  const auto has_content = [this](const std::string& path) {
    std::error_code unknown;
    return !fs::is_empty(top_ / path, unknown);
  };
  head.is_dirty = !git("status --porcelain --untracked-files=no").empty() ||
                  std::ranges::any_of(files(untracked_files, ignored), has_content);
  return head;
}

std::string Repository::merge_base(const Commit& one, const Commit& other) const {
  return git(fmt::format("merge-base {} {} || true", one.hash, other.hash));
}

std::vector<Commit> Repository::line(const Commit& first, const Commit& last) const {
  std::map<std::string, Commit> between{{first.hash, first}};
  for (Commit& commit : commits(fmt::format("--ancestry-path {}..{}", first.hash, last.hash)))
    between[commit.hash] = std::move(commit);
  if (!between.contains(last.hash)) return {};
  std::vector<Commit> way{last};
  while (way.back().hash != first.hash) {
    const auto is_between = [&](const std::string& hash) { return between.contains(hash); };
    way.push_back(between.at(*std::ranges::find_if(way.back().parents, is_between)));
  }
  std::reverse(way.begin(), way.end());
  return way;
}

std::vector<std::string> Repository::files(const std::string& options,
                                           std::span<const std::string> ignored) const {
  std::vector<std::string> paths = entries_of(git("ls-files -z " + options));
  // A conflict lists its file once for each side.
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  for (const std::string& path : ignored) {
    std::error_code elsewhere;
    std::erase(paths, fs::relative(path, top_, elsewhere).string());
  }
  return paths;
}

bool Repository::has_checkout_at(const std::string& path) const {
  return !fs::is_symlink(top_ / path) && fs::exists(top_ / path / ".git");
}

// Builds may ask git for the commit and its tags. A worktree would give them that too, but is
// recorded in the user's repository.
void Repository::start_copy(const std::string& hash, const fs::path& to, bool with_files) const {
  const std::string there = as_shell_word(to);
  git(fmt::format("init --quiet --template= --object-format={} {}",
                  git("rev-parse --show-object-format"), there));
  std::ofstream(to / ".git/objects/info/alternates")
      << (top_ / git("rev-parse --git-path objects")).string();
  if (const fs::path shallow = top_ / git("rev-parse --git-path shallow"); fs::exists(shallow))
    fs::copy_file(shallow, to / ".git/shallow");
  const std::string tags = git("for-each-ref --format='create %(refname) %(objectname)' refs/tags");
  const std::string references = workshop_.new_file(
      "references",
      fmt::format("option no-deref\nupdate HEAD {}\n{}{}", hash, tags, tags.empty() ? "" : "\n"));
  git(fmt::format("-C {} update-ref --stdin <{}", there, as_shell_word(references)));
  // With the user's own settings, so that filters such as that of LFS apply.
  git(fmt::format("-C {0} --git-dir={1} --work-tree={0} read-tree --reset --no-sparse-checkout "
                  "--no-recurse-submodules {2} {3}",
                  there, as_shell_word(git("rev-parse --absolute-git-dir")), with_files ? "-u" : "",
                  hash),
      "GIT_INDEX_FILE=" + as_shell_word(to / ".git/index"));
}

void Repository::copy_commit(const std::string& hash, const fs::path& to) const {
  start_copy(hash, to, /*with_files=*/true);
  constexpr std::string_view submodule = "160000 commit ";
  for (const std::string& entry : entries_of(git("ls-tree -r -z " + hash))) {
    const std::size_t tab = entry.find('\t');
    const std::string path = entry.substr(tab + 1);
    if (!entry.starts_with(submodule) || !has_checkout_at(path)) continue;
    Repository(workshop_, top_ / path)
        .copy_commit(entry.substr(submodule.size(), tab - submodule.size()), to / path);
  }
}

void Repository::copy_working_tree(const fs::path& to, std::span<const std::string> ignored) const {
  start_copy(git("rev-parse HEAD"), to, /*with_files=*/false);
  for (const bool is_tracked : {true, false}) {
    for (const std::string& path : files(is_tracked ? "--cached" : untracked_files, ignored)) {
      const fs::file_status status = fs::symlink_status(top_ / path);
      if (!fs::exists(status)) continue;
      fs::create_directories((to / path).parent_path());
      if (fs::is_symlink(status)) {
        fs::copy_symlink(top_ / path, to / path);
      } else if (fs::is_regular_file(status)) {
        fs::copy_file(top_ / path, to / path);
        // It may be left from an earlier build, which must not look newer than the sources.
        if (!is_tracked) fs::last_write_time(to / path, fs::last_write_time(top_ / path));
      } else if (has_checkout_at(path)) {
        Repository(workshop_, top_ / path).copy_working_tree(to / path, ignored);
      } else {
        fs::create_directory(to / path);
      }
    }
  }
}

}  // namespace latdb
