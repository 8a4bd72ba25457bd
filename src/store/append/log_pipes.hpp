#pragma once

#include <sys/types.h>

#include <chrono>
#include <list>

#include "src/store/append/open_log.hpp"

namespace latdb {

// A file that is looked at again and again, or the copy of a pipe.
struct WatchedFile {
  using Clock = std::chrono::steady_clock;
  struct State {
    bool operator==(const State&) const = default;

    off_t size = -1;
    double modified = 0;  // In seconds since 1970.
  };

  std::string path;
  OpenLog::Kind kind = OpenLog::Kind::neighbour;
  std::string live_path{};  // As in OpenLog.
  std::int64_t mark_id = 0;
  bool was_named = false;  // By the user.
  bool was_current = false;
  State state{};
  State settled{};  // When there was last nothing more to read.
  State failed{};   // When it could last not be read.
  std::unique_ptr<OpenLog> log{};
  Clock::time_point last_seen{};
  Clock::time_point last_offered{};
};

// Copies what pipes bring to temporary files, which are then read as logs.
class LogPipes {
 public:
  void add(Descriptor input, const std::string& name);

  bool empty() const { return pipes_.empty(); }
  bool have_ended() const;
  std::vector<WatchedFile*> copies();
  // Copies until then or a signal; or if `ends_early`, until the pipes have ended.
  void wait_until(WatchedFile::Clock::time_point time, bool ends_early);
  // Gives back the room of what will not be read again.
  static void release_read_part(WatchedFile& copy);

 private:
  struct Pipe {
    Descriptor input;  // Closed at its end.
    WatchedFile copy;
  };

  static void copy_from(Pipe& pipe);

  std::list<Pipe> pipes_;
};

}  // namespace latdb
