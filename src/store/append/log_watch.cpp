#include "src/store/append/log_watch.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "ext/values/timestamp.hpp"
#include "src/system/privacy.hpp"

namespace latdb {
namespace {

namespace fs = std::filesystem;
using LogKind = OpenLog::Kind;

// A writer goes on with its old file until it is told of the rotation.
constexpr std::chrono::seconds time_kept_after_moving{300};
// Only a file that was written this lately is kept open, since there may be thousands.
constexpr double active_seconds = 24 * 3600;

WatchedFile::State state_of(const struct stat& status) {
  return {status.st_size, static_cast<double>(status.st_mtim.tv_sec) +
                              static_cast<double>(status.st_mtim.tv_nsec) / 1e9};
}

// Linux refuses a lease on a file that is open for writing, but tells only the file's owner. To
// others, a file that has rested for a while is taken to be closed.
bool may_be_written(const Descriptor& file, double modified) {
  constexpr double resting_seconds = 10;
  fcntl(file.get(), F_SETSIG, SIGURG);  // Unlike SIGIO, it is ignored.
  if (fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN || std::abs(current_time() - modified) < resting_seconds;
  fcntl(file.get(), F_SETLEASE, F_UNLCK);
  return false;
}

// Half of all that the process may have, once it has asked for as many as it can get.
rlim_t descriptors_to_spare() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return (setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised : limit).rlim_cur / 2;
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code is_unreadable;
  for (fs::directory_iterator entry(folder, is_unreadable), end; !is_unreadable && entry != end;
       entry.increment(is_unreadable))
    entries.push_back(*entry);
  return entries;
}

std::vector<std::string> files_named_by(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return {path};
  glob_t found{};
  std::vector<std::string> files;
  if (is_pattern(path) && glob(path.c_str(), 0, nullptr, &found) == 0)
    files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

// The file that a log's live path leads to.
fs::path target_of(const std::string& live_path) {
  std::error_code is_missing;
  const fs::path target =
      fs::is_symlink(live_path, is_missing) ? fs::canonical(live_path, is_missing) : fs::path();
  return target.empty() ? fs::path(live_path) : target;
}

}  // namespace

LogWatch::LogWatch(const std::vector<std::string>& paths, std::string database_path, bool follows)
    : database_path_(std::move(database_path)), follows_(follows) {
  for (const std::string& path : paths) {
    const std::string name = path == "-" ? "stdin" : path;
    std::error_code is_missing;
    if (fs::equivalent(path == "-" ? "/dev/stdin" : path, database_path_, is_missing))
      throw Error("{} is the database itself; leave it out of the files to read", name);
    const fs::file_status status = fs::status(path, is_missing);
    const bool may_appear =
        status.type() == fs::file_type::not_found &&
        (is_pattern(path) ? follows
                          : fs::is_directory(fs::absolute(path).parent_path(), is_missing));
    if (path != "-" && (fs::is_regular_file(status) || may_appear)) {
      paths_.push_back(path);
      continue;
    }
    if (path != "-" && fs::is_directory(status))
      throw Error("{} is a directory; name the files in it", name);
    Descriptor input(path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input.is_open()) throw Error("cannot open {}: {}", name, std::strerror(errno));
    if (struct stat piped{}; fstat(input.get(), &piped) == 0) note_input(piped, name);
    pipes_.add(std::move(input), name);
  }
}

std::vector<std::string> LogWatch::missing() const {
  std::vector<std::string> missing = paths_;
  std::erase_if(missing, [](const std::string& path) { return !files_named_by(path).empty(); });
  return missing;
}

// Null for a file that is no log, or was seen already under another name.
LogWatch::Entry* LogWatch::look_at(const std::string& path) {
  struct stat status {};
  // Closing any descriptor of the database would drop the locks that SQLite holds on it.
  std::error_code is_missing;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      fs::equivalent(path, database_path_, is_missing))
    return nullptr;
  Entry& entry = files_.try_emplace({status.st_dev, status.st_ino}, Entry{path}).first->second;
  if (std::exchange(entry.last_seen, now_) == now_) return nullptr;
  // Only while a file is open can its inode not have passed to another.
  if (!entry.log && entry.state != state_of(status)) entry = {.path = path, .last_seen = now_};
  entry.path = path;
  entry.state = state_of(status);
  return &entry;
}

void LogWatch::look_at_named() {
  logs_.clear();
  links_.clear();
  std::vector<std::string> named;
  for (const std::string& path : paths_) {
    const std::vector<std::string> files = files_named_by(path);
    named.insert(named.end(), files.begin(), files.end());
    if (files.empty() && !is_pattern(path)) logs_[absolute_path(path)] = {true, true};
  }
  // A link comes before the file that it leads to.
  std::error_code is_missing;
  std::stable_partition(named.begin(), named.end(),
                        [&](const std::string& path) { return fs::is_symlink(path, is_missing); });
  std::map<std::string, Entry*> current;
  std::map<std::string, std::string> linked;  // For the shape of a link's target, the link.
  std::vector<Entry*> seen;
  for (const std::string& path : named) {
    Entry* const entry = look_at(path);
    if (entry == nullptr) continue;
    seen.push_back(entry);
    if (struct stat status{}; stat(path.c_str(), &status) == 0) note_input(status, path);
    entry->live_path = live_path_of(path);
    if (fs::is_symlink(path, is_missing)) {
      linked.emplace(shape_of(target_of(path)), entry->live_path);
      links_[without_rotation_or_date(target_of(path))] = entry->live_path;
    } else if (const auto link = linked.find(shape_of(absolute_path(path))); link != linked.end()) {
      entry->live_path = link->second;
    }
    NamedLog& log = logs_[entry->live_path];
    const bool is_live = entry->live_path == absolute_path(path);
    log.is_named_live |= is_live;
    // Some writers name each file for its day.
    if (!is_live && (is_surely_rotated(path) || fs::exists(entry->live_path, is_missing))) continue;
    Entry*& latest = current[entry->live_path];
    if (latest == nullptr || entry->state.modified >= latest->state.modified) latest = entry;
    log.is_read_live = true;
  }
  for (Entry* const entry : seen) {
    const LogKind kind = current[entry->live_path] == entry ? LogKind::current : LogKind::rotated;
    if (std::exchange(entry->kind, kind) != kind) entry->settled = {};
    entry->was_named = true;
    entry->was_current |= kind == LogKind::current;
  }
}

// A file that was open when it lost its name shows where the log's files go.
void LogWatch::follow_moved_files() {
  for (auto& [inode, entry] : files_) {
    if (entry.last_seen == now_) continue;
    if (entry.kind == LogKind::current) {
      just_rotated_.insert(entry.live_path);
      entry.kind = LogKind::rotated;
      entry.settled = {};
    }
    struct stat status {};
    if (!entry.log || fstat(entry.log->file.descriptor().get(), &status) != 0) continue;
    entry.state = state_of(status);
    std::error_code is_unknown;
    const std::string place = fs::read_symlink(
        fmt::format("/proc/self/fd/{}", entry.log->file.descriptor().get()), is_unknown);
    const std::string path = place.substr(0, place.rfind(" (deleted)"));
    if (path.empty() || path == entry.live_path) continue;
    entry.path = path;
    learn_from(entry);
  }
}

void LogWatch::learn_from(const Entry& entry) {
  const fs::path path = absolute_path(entry.path);
  Rotation& rotation = rotations_[entry.live_path];
  rotation.folders.insert(path.parent_path());
  rotation.earliest = std::min(rotation.earliest, entry.state.modified);
  const std::vector<std::string> numbers = numbers_in_name(path);
  std::vector<std::string> own;
  for (const fs::path& live : {fs::path(entry.live_path), target_of(entry.live_path)}) {
    const std::vector<std::string> in_live = numbers_in_name(live);
    if (in_live.size() > own.size() && std::ranges::mismatch(in_live, numbers).in1 == in_live.end())
      own = in_live;
  }
  log_shapes_[{shape_of(path), own}] = entry.live_path;
  stems_.insert(stem_of(path));
}

std::optional<std::string> LogWatch::log_shaped_like(const std::string& path) const {
  for (std::pair key{shape_of(path), numbers_in_name(path)};; key.second.pop_back()) {
    if (const auto shaped = log_shapes_.find(key); shaped != log_shapes_.end())
      return shaped->second;
    if (key.second.empty()) return std::nullopt;
  }
}

std::string LogWatch::log_suggested_by(const fs::path& path) const {
  if (const std::optional<std::string> shaped = log_shaped_like(path)) return *shaped;
  const fs::path beside = without_any_rotation(path);
  const fs::path above = beside.parent_path().parent_path() / beside.filename();
  return beside == path ? "" : logs_.contains(beside) ? beside : logs_.contains(above) ? above : "";
}

void LogWatch::look_in(const fs::path& folder, bool at_every_name) {
  for (const fs::directory_entry& file : entries_of(folder)) {
    if (!at_every_name && !stems_.contains(stem_of(file))) continue;
    Entry* const entry = look_at(file.path());
    if (entry == nullptr) continue;
    if (entry->kind == LogKind::neighbour && entry->mark_id == 0)
      entry->live_path = log_suggested_by(file);
    if (entry->settled == entry->state &&
        current_time() - entry->state.modified > time_kept_after_moving.count())
      entry->log.reset();
  }
}

void LogWatch::refresh() {
  now_ = Clock::now();
  searched_.clear();
  look_at_named();
  follow_moved_files();
  std::erase_if(rotations_, [&](const auto& rotation) { return !logs_.contains(rotation.first); });
  std::set<fs::path> folders;
  for (const auto& [live_path, log] : logs_) {
    if (!log.is_read_live) continue;
    for (const fs::path& file : {fs::path(live_path), target_of(live_path)}) {
      folders.insert(file.parent_path());
      stems_.insert(stem_of(file));
    }
    folders.insert(rotations_[live_path].folders.begin(), rotations_[live_path].folders.end());
  }
  for (const fs::path& folder : folders) look_in(folder, /*at_every_name=*/false);
  // Where each day's file gets a new folder, one may have come and gone since the last look.
  for (const std::string& live_path : just_rotated_) {
    const std::set<fs::path>& used = rotations_[live_path].folders;
    if (used.size() > used.count(target_of(live_path).parent_path())) search_around(live_path);
  }
  std::erase_if(files_, [&](const auto& file) {
    return file.second.last_seen < (file.second.log ? now_ - time_kept_after_moving : now_);
  });
}

// A folder that has a file called as the log is belongs to another host's log.
void LogWatch::look_below(const fs::path& folder, const std::string& live_name, int depth) {
  if (depth == 0 || !searched_.insert(folder / std::to_string(depth)).second) return;
  std::error_code is_missing;
  for (const fs::directory_entry& entry : entries_of(folder)) {
    if (!entry.is_directory(is_missing) ||
        (!live_name.empty() && fs::exists(entry.path() / live_name, is_missing)))
      continue;
    look_in(entry, /*at_every_name=*/false);
    look_below(entry, live_name, depth - 1);
  }
}

void LogWatch::search_around(const std::string& live_path) {
  constexpr int depth = 2;
  const fs::path target = target_of(live_path);
  const std::string live_name = target == live_path ? target.filename() : "";
  for (const fs::path& folder : {fs::path(live_path).parent_path(), target.parent_path()}) {
    if (searched_.insert(folder).second) look_in(folder, /*at_every_name=*/true);
    for (const fs::path& top : {folder, folder.parent_path()}) {
      // Anyone may put files into such a folder as /tmp.
      std::error_code is_missing;
      if ((fs::status(top, is_missing).permissions() & fs::perms::sticky_bit) == fs::perms::none &&
          top != top.root_path())
        look_below(top, live_name, depth);
    }
  }
}

bool LogWatch::adopt(const std::function<double(const std::string&)>& since) {
  bool has_adopted = false;
  for (auto& [inode, entry] : files_) {
    if (entry.kind != LogKind::neighbour || entry.mark_id != 0) continue;
    // A log's next file may have come since the named ones were looked at.
    if (const auto own = logs_.find(absolute_path(entry.path));
        own != logs_.end() && own->second.is_named_live)
      continue;
    std::string live_path =
        log_shaped_like(entry.path).value_or(without_rotation_or_date(entry.path));
    if (links_.contains(live_path)) live_path = links_.at(live_path);
    // With no file to show where the log's go, a folder below it is taken for its olddir.
    if (!logs_.contains(live_path) && live_path != entry.path &&
        rotations_[entry.live_path].folders.empty())
      live_path = entry.live_path;
    const auto log = logs_.find(live_path);
    if (log == logs_.end() || !log->second.is_named_live ||
        entry.state.modified < std::min(rotations_[live_path].earliest, since(live_path)))
      continue;
    entry.kind = LogKind::rotated;
    entry.live_path = live_path;
    entry.settled = {};
    entry.last_offered = {};
    has_adopted = true;
  }
  if (!has_adopted) just_rotated_.clear();
  return has_adopted;
}

std::vector<LogWatch::Entry*> LogWatch::entries() {
  std::vector<Entry*> all = pipes_.copies();
  for (auto& [inode, entry] : files_) all.push_back(&entry);
  return all;
}

std::map<std::string, LogWatch::Entry*> LogWatch::current_files() {
  std::map<std::string, Entry*> current;
  for (auto& [inode, entry] : files_) {
    if (entry.kind == LogKind::current) current[entry.live_path] = &entry;
  }
  return current;
}

bool LogWatch::has_changes() {
  return std::ranges::any_of(entries(),
                             [](const Entry* entry) { return entry->state != entry->settled; });
}

std::vector<LogWatch::Entry*> LogWatch::take_changed(bool current) {
  std::vector<Entry*> changed = entries();
  std::erase_if(changed, [&](Entry* entry) {
    return entry->state == entry->settled ||
           current != (entry->kind == LogKind::current || entry->kind == LogKind::stream) ||
           std::exchange(entry->last_offered, now_) == now_;
  });
  // Of two files that were written at one moment, the one with the higher number is the older.
  std::ranges::sort(changed, [&](const Entry* one, const Entry* other) {
    if (one->state.modified != other->state.modified)
      return one->state.modified < other->state.modified;
    return current ? one->path < other->path : one->path > other->path;
  });
  return changed;
}

OpenLog& LogWatch::open(Entry& entry) const {
  if (!entry.log) {
    Descriptor file(::open(entry.path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    const int error = file.is_open() && fstat(file.get(), &status) == 0 ? 0 : errno;
    const auto found = files_.find({status.st_dev, status.st_ino});
    if (follows_ &&
        (error == ENOENT || (error == 0 && (found == files_.end() || &found->second != &entry)))) {
      entry.failed = {};  // It is tried again under its new name, however often this happens.
      throw UnreadableLog("{} was rotated while it was being opened", entry.path);
    }
    if (error != 0) throw UnreadableLog("cannot open {}: {}", entry.path, std::strerror(error));
    entry.log = std::make_unique<OpenLog>(std::move(file), entry.path);
  }
  OpenLog& log = *entry.log;
  log.kind = entry.kind;
  log.live_path = entry.live_path;
  log.mark_id = entry.mark_id;
  if (entry.kind == LogKind::stream) return log;
  log.file.rename(short_path(entry.path));
  log.is_finished = entry.kind != LogKind::current &&
                    !may_be_written(log.file.descriptor(), entry.state.modified);
  return log;
}

void LogWatch::settle(Entry& entry) {
  entry.settled = entry.state;
  if (!entry.log) return;
  if (entry.kind == LogKind::stream) return LogPipes::release_read_part(entry);
  OpenLog& log = *entry.log;
  entry.mark_id = log.mark_id;
  entry.live_path = log.live_path;
  const bool is_archive = log.file.archive_bytes().has_value();
  if (entry.kind != LogKind::current && entry.mark_id != 0) {
    learn_from(entry);
    // Its writer will not say when it has closed it.
    if (!log.is_finished && !is_archive) entry.settled = {};
  }
  // An open file can be read to its end even if it is removed. Descriptors are given out lowest
  // first, so this one's number tells how many are in use.
  static const rlim_t most_kept = descriptors_to_spare();
  if (follows_ && entry.was_current && !is_archive &&
      entry.state.modified > current_time() - active_seconds &&
      std::cmp_less(log.file.descriptor().get(), most_kept)) {
    log.reader.reset();
  } else {
    entry.log.reset();
  }
}

std::multimap<std::int64_t, std::string> LogWatch::marks_held() {
  std::multimap<std::int64_t, std::string> held;
  for (const auto& [inode, entry] : files_) held.emplace(entry.mark_id, entry.live_path);
  return held;
}

}  // namespace latdb
