#include "src/render/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/system/privacy.hpp"

namespace latdb {
namespace {

// Follows links, even to a file that does not exist yet. Stops at a name for an open descriptor.
std::filesystem::path link_target(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int i = 0; i < most_links && !path.native().starts_with("/proc/") &&
                  !path.native().starts_with("/dev/fd/");
       ++i) {
    std::error_code is_no_link;
    const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string draft_name_beside(const std::string& path) {
  std::random_device random;
  return fmt::format("{}.latdb-{:08x}{:08x}", folder_of(path), random(), random());
}

bool is_sqlite_file(const std::string& path) {
  std::string opening(15, '\0');
  std::ifstream(path, std::ios::binary).read(opening.data(), std::ssize(opening));
  return opening == "SQLite format 3";
}

void refuse_overwriting(const std::string& path, const std::string& database_path,
                        std::span<const std::string> inputs) {
  std::error_code is_missing;
  if (!std::filesystem::is_regular_file(path, is_missing)) return;
  const auto is_same = [&](const std::string& other) {
    return std::filesystem::equivalent(path, other == "-" ? "/dev/stdin" : other, is_missing);
  };
  const std::string_view what = is_same(database_path)                 ? "the database"
                                : std::ranges::any_of(inputs, is_same) ? "an input"
                                : is_sqlite_file(path)                 ? "a SQLite database"
                                                                       : "";
  if (!what.empty()) throw Error("{} is {}, and was left untouched; name another file", path, what);
}

}  // namespace

std::string extension_of(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return extension.empty() ? extension : lowered(extension.substr(1));
}

OutputFile::OutputFile(const std::string& path, const std::string& database_path,
                       std::span<const std::string> inputs)
    : path_(path) {
  if (path == "-") return;
  refuse_overwriting(path, database_path, inputs);
  if (is_one_of(extension_of(path), {"gz", "zst", "bz2", "xz", "lz4", "zip"})) {
    throw Error("{} would not be compressed; pass -o - and pipe the output to a compressor", path);
  }
  const std::string target = link_target(path);
  if (target == "/proc/self/fd/1" || target == "/dev/fd/1") return;

  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) fail();
  if (exists && (!S_ISREG(status.st_mode) || target.starts_with("/proc/") ||
                 target.starts_with("/dev/fd/"))) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    if (exists && access(path.c_str(), W_OK) != 0) fail();
    target_ = target;
    open_draft();
    if (exists && file_.is_open()) {
      const bool keeps_group = fchown(file_.get(), static_cast<uid_t>(-1), status.st_gid) == 0;
      // Another group gets no more than everyone had.
      mode_ = status.st_mode & (keeps_group ? ACCESSPERMS : 0707 | (status.st_mode & S_IRWXO) << 3);
    }
  }
  if (!file_.is_open()) fail();
  redirect(file_.get(), path);
}

// Where the system allows, the draft has no name, so that not even a kill leaves it behind.
void OutputFile::open_draft() {
  if (access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (file_.is_open()) return;
  }
  orderly_stop_.emplace();
  draft_ = draft_name_beside(target_);
  // It is private until commit(), when all the inputs are known.
  const mode_t mask = umask(S_IRWXG | S_IRWXO);
  file_ = Descriptor(open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600));
  umask(mask);
  mode_ = 0666 & ~mask;
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::commit() {
  finish();
  if (target_.empty()) return;
  if (struct stat draft{}; fstat(file_.get(), &draft) == 0)
    fchmod(file_.get(), mode_.value_or(draft.st_mode) & ~withheld_permissions(draft.st_gid));
  if (fsync(file_.get()) != 0) fail();
  if (draft_.empty()) {
    orderly_stop_.emplace();
    draft_ = draft_name_beside(target_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  stop_if_asked();
  if (rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
  orderly_stop_.reset();
}

void OutputFile::fail() const { throw Error("cannot write {}: {}", path_, std::strerror(errno)); }

}  // namespace latdb
