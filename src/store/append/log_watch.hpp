#pragma once

#include <sys/types.h>

#include <list>

#include "src/store/append/appender.hpp"

namespace latdb {

// "logs/access.log.2.gz" and "logs/access.log-20260301" give "logs/access.log".
std::string without_rotation(const std::string& path);

// Finds the files of a log that have changed, and copies what pipes bring to temporary files.
class LogWatch {
 public:
  using Clock = Appender::Clock;

  struct State {
    bool operator==(const State&) const = default;

    off_t size = -1;
    double modified = 0;  // In seconds since 1970.
  };

  struct Entry {
    // Rotated files are those beside a named one that are called as its earlier ones would be.
    enum class Role : std::uint8_t { named, rotated, other };

    std::string path;
    Role role;
    State state{};
    State settled{};  // When there was last nothing more to read.
    State failed{};   // When it could last not be read.
    std::unique_ptr<OpenLog> log{};
    Clock::time_point last_seen{};
  };

  // If it `follows`, a path may be missing or a pattern, and files beside it are watched too.
  LogWatch(const std::vector<std::string>& paths, std::string database_path, bool follows);

  // Those of the paths that name no file.
  std::vector<std::string> missing() const;
  // Copies from the pipes until then, a signal, or their end if there are no files.
  void wait_until(Clock::time_point time);
  bool has_pipes() const { return !pipes_.empty(); }
  bool has_ended() const;

  // The oldest first. They last until the next call.
  std::vector<Entry*> changed();
  // A rotated file that is older than `since` counts as a neighbour.
  OpenLog& open(Entry& entry, double since) const;
  // It is not offered again until it changes.
  void settle(Entry& entry) const;

 private:
  struct Pipe {
    Descriptor input;  // Closed at its end.
    Entry copy;
  };

  void copy_from(Pipe& pipe) const;
  std::vector<std::string> named_files() const;
  void look_at(const std::string& path, Entry::Role role, Clock::time_point now);
  void look_beside(std::vector<std::string> named, Clock::time_point now);

  std::vector<std::string> paths_;
  std::string database_path_;
  bool follows_;
  std::list<Pipe> pipes_;
  std::map<std::pair<dev_t, ino_t>, Entry> files_;
};

}  // namespace latdb
