#pragma once

#include "ext/values/timestamp.hpp"
#include "src/store/append/appender.hpp"
#include "src/store/append/log_watch.hpp"

namespace latdb {

// Goes through the files that a LogWatch offers, and notices where one has got away.
class LogPass {
 public:
  using Clock = Appender::Clock;

  struct Outcome {
    std::vector<std::pair<std::string, Appended>>
        files;  // By their paths, in the order of reading.
    std::vector<NoRecords> unread;
    std::vector<std::string> warnings;
    bool is_at_end = true;  // Or else the deadline passed first.
  };
  // It is told of each lot of samples, and when their file was written.
  using Watcher = std::function<void(const RecordedSamples&, double)>;

  explicit LogPass(LogWatch& watch, Watcher watcher = {})
      : watch_(watch), watcher_(std::move(watcher)) {}

  // Whether a file is missing that may yet turn up, so that another pass is due.
  bool has_doubts() const { return !missed_since_.empty(); }
  // Of a log that has given nothing yet, the rotated files count from `run_began` on, or for a run
  // that this command makes, from its start. Unless it `is_last`, a missing file gets a few seconds
  // to turn up.
  Outcome run(Appender& appender, std::optional<double> run_began, Clock::time_point deadline,
              bool is_last);

 private:
  void add_changed(bool current);
  void add_rotated();
  bool has_pathless_mark(LogWatch::Entry& entry);
  void catch_up_on_empty_logs();
  void add(LogWatch::Entry& entry, bool is_second_try);
  std::vector<Appender::GrowingFile> missing_files();
  void account_for_missing_files(bool is_last);
  void give_up_on(std::int64_t mark_id, const std::string& live_path);

  LogWatch& watch_;
  Watcher watcher_;
  double started_ = current_time();
  bool has_caught_up_ = false;
  std::map<std::int64_t, Clock::time_point> missed_since_;  // By mark.

  // Of the pass under way.
  Appender* appender_ = nullptr;
  double began_ = 0;
  Clock::time_point deadline_;
  Outcome outcome_;
  std::vector<LogWatch::Entry*> without_records_;
};

}  // namespace latdb
