#include "src/store/append/log_watch.hpp"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "src/input/cells/timestamp.hpp"
#include "src/stop_signal.hpp"

namespace latdb {
namespace {

namespace fs = std::filesystem;
using FileRole = LogWatch::Entry::Role;

// A writer goes on with its old file until it is told of the rotation.
constexpr std::chrono::minutes time_kept_after_moving{5};
// Only a file that was written this lately is kept open, since there may be thousands.
constexpr double active_seconds = 24 * 3600;
constexpr off_t most_pipe_backlog = off_t{256} << 20;

LogWatch::State state_of(const struct stat& status) {
  return {status.st_size, static_cast<double>(status.st_mtim.tv_sec) +
                              static_cast<double>(status.st_mtim.tv_nsec) / 1e9};
}

// The offset up to which a stream's copy will not be read again.
off_t consumed_bytes(OpenLog& log) {
  const bool is_placed =
      log.reader && log.reader->is_past_stored_start() && !log.file.archive_bytes();
  return is_placed ? static_cast<off_t>(log.reader->mark().offset) : 0;
}

}  // namespace

std::string without_rotation(const std::string& path) {
  static const RE2 rotated(R"((.*?[^/])(?:[._-]\d[\d._T-]*)?(?:\.gz|\.zst)?)", RE2::Latin1);
  std::string name;
  return RE2::FullMatch(path, rotated, &name) ? name : path;
}

LogWatch::LogWatch(const std::vector<std::string>& paths, std::string database_path, bool follows)
    : database_path_(std::move(database_path)), follows_(follows) {
  for (const std::string& path : paths) {
    const std::string name = path == "-" ? "stdin" : path;
    std::error_code is_missing;
    if (fs::equivalent(path == "-" ? "/dev/stdin" : path, database_path_, is_missing))
      throw Error("{} is the database itself; leave it out of the files to read", name);
    const fs::file_status status = fs::status(path, is_missing);
    const bool may_appear = follows && status.type() == fs::file_type::not_found &&
                            (path.find_first_of("*?[") != std::string::npos ||
                             fs::is_directory(fs::absolute(path).parent_path(), is_missing));
    if (path != "-" && (fs::is_regular_file(status) || may_appear)) {
      paths_.push_back(path);
      continue;
    }
    if (path != "-" && fs::is_directory(status))
      throw Error("{} is a directory; name the files in it", name);
    Descriptor input(path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input.is_open()) throw Error("cannot open {}: {}", name, std::strerror(errno));
    pipes_.push_back({std::move(input), {name, FileRole::named, {0}, {0}}});
    pipes_.back().copy.log = std::make_unique<OpenLog>(
        open_temporary_file(temporary_file_name("a copy of " + name)), name, OpenLog::Kind::stream);
  }
}

std::vector<std::string> LogWatch::missing() const {
  return named_files().empty() ? paths_ : std::vector<std::string>();
}

bool LogWatch::has_ended() const {
  return (paths_.empty() || !follows_) &&
         std::ranges::none_of(pipes_, [](const Pipe& pipe) { return pipe.input.is_open(); });
}

void LogWatch::copy_from(Pipe& pipe) const {
  std::array<char, 65'536> buffer;
  const ssize_t count = read(pipe.input.get(), buffer.data(), buffer.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN)
    throw Error("cannot read {}: {}", pipe.copy.path, std::strerror(errno));
  if (count == 0) pipe.input = Descriptor();
  if (count <= 0) return;
  const Descriptor& copy = pipe.copy.log->file.descriptor();
  lseek(copy.get(), 0, SEEK_END);
  copy.write_fully({buffer.data(), static_cast<std::size_t>(count)},
                   temporary_file_name("a copy of " + pipe.copy.path));
  pipe.copy.state = {pipe.copy.state.size + count, current_time()};
}

void LogWatch::wait_until(Clock::time_point time) {
  while (!has_ended()) {
    std::vector<pollfd> waited;
    for (Pipe& pipe : pipes_) {
      const off_t consumed = consumed_bytes(*pipe.copy.log);
      const bool is_ahead = consumed > 0 && pipe.copy.state.size - consumed > most_pipe_backlog;
      waited.push_back({is_ahead ? -1 : pipe.input.get(), POLLIN, 0});
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()).count();
    // After a signal, only what the pipes hold already.
    const auto longest = deferred_signal() != 0 ? 0 : std::clamp<std::int64_t>(left, 0, 100);
    const int ready = poll(waited.data(), waited.size(), static_cast<int>(longest));
    auto event = waited.begin();
    for (Pipe& pipe : pipes_) {
      if ((event++)->revents != 0) copy_from(pipe);
    }
    if (left <= 0 || (ready == 0 && deferred_signal() != 0)) return;
  }
}

std::vector<std::string> LogWatch::named_files() const {
  std::vector<std::string> files;
  for (const std::string& path : paths_) {
    if (!follows_ || access(path.c_str(), F_OK) == 0) {
      files.push_back(path);
      continue;
    }
    glob_t found{};
    if (glob(path.c_str(), 0, nullptr, &found) == 0)
      files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  return files;
}

void LogWatch::look_at(const std::string& path, FileRole role, Clock::time_point now) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 && !follows_)
    throw Error("cannot open {}: {}", path, std::strerror(errno));
  // Closing any descriptor of the database would drop the locks that SQLite holds on it.
  std::error_code is_missing;
  if (!S_ISREG(status.st_mode) || fs::equivalent(path, database_path_, is_missing)) return;
  Entry& entry =
      files_.try_emplace({status.st_dev, status.st_ino}, Entry{path, role}).first->second;
  if (entry.last_seen == now && entry.role <= role) return;
  const bool is_left = role != FileRole::named && entry.last_seen != now &&
                       entry.settled == state_of(status) &&
                       current_time() - entry.settled.modified >
                           std::chrono::duration<double>(time_kept_after_moving).count();
  if (is_left) entry.log.reset();
  // While a file is open, its inode cannot have passed to another.
  const FileRole new_role = entry.log ? std::min(role, entry.role) : role;
  if (new_role < entry.role) entry.settled = {};
  entry.path = path;
  entry.role = new_role;
  entry.state = state_of(status);
  entry.last_seen = now;
}

void LogWatch::look_beside(std::vector<std::string> named, Clock::time_point now) {
  struct Folder {
    std::set<std::string> names;
    std::set<std::string> stems;  // Not of what a pattern matched, which may be thousands.
  };
  std::map<fs::path, Folder> folders;
  const std::size_t matched = named.size();
  named.insert(named.end(), paths_.begin(), paths_.end());
  for (std::size_t i = 0; i < named.size(); ++i) {
    // Where the log is a link, it is rotated beside the file itself.
    std::error_code is_missing;
    const fs::path file = fs::is_symlink(named[i], is_missing)
                              ? fs::weakly_canonical(named[i], is_missing)
                              : fs::path(named[i]);
    Folder& folder = folders[file.parent_path()];
    folder.names.insert(file.filename());
    if (i >= matched) folder.stems.insert(file.stem());
  }
  for (const auto& [path, folder] : folders) {
    std::error_code is_unreadable;
    for (fs::directory_iterator file(path.empty() ? "." : path, is_unreadable), end;
         !is_unreadable && file != end; file.increment(is_unreadable)) {
      const std::string name = file->path().filename();
      const auto begins_it = [&](const std::string& stem) { return name.starts_with(stem); };
      if (folder.names.contains(without_rotation(name))) {
        look_at(path / name, FileRole::rotated, now);
      } else if (std::ranges::any_of(folder.stems, begins_it)) {
        look_at(path / name, FileRole::other, now);
      }
    }
  }
}

std::vector<LogWatch::Entry*> LogWatch::changed() {
  const Clock::time_point now = Clock::now();
  const std::vector<std::string> named = named_files();
  for (const std::string& path : named) look_at(path, FileRole::named, now);
  if (follows_) look_beside(named, now);
  std::erase_if(files_, [&](const auto& file) {
    return file.second.last_seen < (file.second.log ? now - time_kept_after_moving : now);
  });

  std::vector<Entry*> entries;
  for (auto& [inode, entry] : files_) {
    struct stat status {};
    if (entry.last_seen < now && fstat(entry.log->file.descriptor().get(), &status) == 0)
      entry.state = state_of(status);
    entries.push_back(&entry);
  }
  for (Pipe& pipe : pipes_) entries.push_back(&pipe.copy);
  std::erase_if(entries, [](const Entry* entry) { return entry->state == entry->settled; });
  // The copy that rotation makes may be younger than the file that it was made from.
  std::ranges::stable_sort(entries, {}, [](const Entry* entry) {
    return std::pair(without_rotation(entry->path) == entry->path, entry->state.modified);
  });
  return entries;
}

OpenLog& LogWatch::open(Entry& entry, double since) const {
  if (entry.log && entry.log->kind == OpenLog::Kind::stream) return *entry.log;
  const bool is_ours = entry.role == FileRole::named ||
                       (entry.role == FileRole::rotated && entry.state.modified >= since);
  if (!entry.log) {
    Descriptor file(::open(entry.path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file.is_open() || fstat(file.get(), &status) != 0)
      throw UnreadableLog("cannot open {}: {}", entry.path, std::strerror(errno));
    const auto found = files_.find({status.st_dev, status.st_ino});
    if (follows_ && (found == files_.end() || &found->second != &entry))
      throw UnreadableLog("{} was rotated while it was being opened", entry.path);
    entry.log = std::make_unique<OpenLog>(std::move(file), entry.path, OpenLog::Kind::file);
  }
  entry.log->kind = is_ours ? OpenLog::Kind::file : OpenLog::Kind::neighbour;
  entry.log->file.rename(entry.path);
  return *entry.log;
}

void LogWatch::settle(Entry& entry) const {
  entry.settled = entry.state;
  if (!entry.log) return;
  OpenLog& log = *entry.log;
  if (log.kind == OpenLog::Kind::stream) {
    // Where the file system cannot, the copy only takes more room.
    fallocate(log.file.descriptor().get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              consumed_bytes(log));
  } else if (follows_ && entry.role == FileRole::named && !log.file.archive_bytes() &&
             entry.state.modified > current_time() - active_seconds) {
    log.reader.reset();
  } else {
    entry.log.reset();
  }
}

}  // namespace latdb
