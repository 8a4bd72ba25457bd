#pragma once

#include <sys/types.h>

#include <chrono>
#include <set>

#include "src/store/append/log_names.hpp"
#include "src/store/append/log_pipes.hpp"

namespace latdb {

// Keeps track of the files of some logs on the disk, and of the files near them that may be their
// earlier ones.
class LogWatch {
 public:
  using Clock = std::chrono::steady_clock;
  using Entry = WatchedFile;

  // A path may name no file at the moment. If it `follows`, it may also be a pattern.
  LogWatch(const std::vector<std::string>& paths, std::string database_path, bool follows);

  const NamedLogs& logs() const { return logs_; }
  bool has_pipes() const { return !pipes_.empty(); }
  // Copies from the pipes until then, a signal, or their end if there are no files.
  void wait_until(Clock::time_point time) { pipes_.wait_until(time, paths_.empty() || !follows_); }
  // Those of the paths that name no file.
  std::vector<std::string> missing() const;
  // Whether nothing more can come.
  bool has_ended() const { return (paths_.empty() || !follows_) && pipes_.have_ended(); }

  // Looks at the named files and their folders. Entries last until the next call.
  void refresh();
  // Also looks in the folders above and below that log, and at files of any name beside it.
  void search_around(const std::string& live_path);
  // Takes for their logs' own the neighbours that are named as rotated files are, and were written
  // after the time that `since` gives for the log. Returns whether there were any.
  bool adopt(const std::function<double(const std::string&)>& since);

  // Those that have changed and were not offered since refresh(), the oldest first: either the
  // files being written and the pipes, or the others.
  std::vector<Entry*> take_changed(bool current);
  bool has_changes();
  // The files that are being written, by their live paths.
  std::map<std::string, Entry*> current_files();
  OpenLog& open(Entry& entry) const;
  // It is not offered again until it changes.
  void settle(Entry& entry);
  // For each mark, the live paths of the files that have it.
  std::multimap<std::int64_t, std::string> marks_held();

 private:
  // What is known of where a log's files go.
  struct Rotation {
    std::set<std::filesystem::path> folders;
    double earliest = HUGE_VAL;  // When the oldest of those was written.
  };

  std::vector<Entry*> entries();
  Entry* look_at(const std::string& path);
  void look_at_named();
  void look_in(const std::filesystem::path& folder, bool at_every_name);
  void look_below(const std::filesystem::path& folder, const std::string& live_name, int depth);
  void follow_moved_files();
  void learn_from(const Entry& entry);
  std::optional<std::string> log_shaped_like(const std::string& path) const;
  std::string log_suggested_by(const std::filesystem::path& path) const;

  std::vector<std::string> paths_;
  std::string database_path_;
  bool follows_;
  LogPipes pipes_;
  std::map<std::pair<dev_t, ino_t>, Entry> files_;
  Clock::time_point now_;  // Of the last refresh().
  NamedLogs logs_;
  std::map<std::string, std::string> links_;  // The live path for each target, less its date.
  std::set<std::string> stems_;
  std::map<std::string, Rotation> rotations_;  // By live path.
  // The live path for each shape of rotated file, with the first numbers of its name if they are
  // the log's own, as the 1 of web1.log.2 is.
  std::map<std::pair<std::string, std::vector<std::string>>, std::string> log_shapes_;
  std::set<std::string> just_rotated_;        // Live paths, until adopt() has nothing more to take.
  std::set<std::filesystem::path> searched_;  // By search_around(), since refresh().
};

}  // namespace latdb
