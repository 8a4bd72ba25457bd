#pragma once

#include <chrono>

#include "src/read/input/prefix_search.hpp"
#include "src/store/append/log_sources.hpp"
#include "src/store/append/mark_search.hpp"
#include "src/store/ingest/ingest.hpp"

namespace latdb {

struct Appended {
  // Takes in what a later reading of the file gave.
  void add(const Appended& later);
  // Has the receipt tell of `held` and `waiting_line`.
  void add_notes();

  Ingested added;
  std::int64_t held = 0;  // Samples that no mark covered, but that the run had.
  bool is_at_end = true;
  std::optional<std::int64_t> waiting_line{};  // A record that has no end yet.
};

// Adds to a run the records of logs' files that it lacks. The caller holds a transaction, and must
// drop it after any exception but UnreadableLog.
class Appender {
 public:
  using Clock = std::chrono::steady_clock;
  using Watcher = std::function<void(const RecordedSamples&)>;

  // A file that was still growing when it was last read.
  struct GrowingFile {
    std::int64_t mark_id;
    std::string live_path;
  };

  Appender(Database& database, RunId run, const NamedLogs& logs, const ReadOptions& options,
           Detail detail);

  // The mark of the run that the file begins as, if any.
  std::optional<MarkSearch::Found> mark_of(OpenLog& log);
  // Stops early once the `deadline` has passed. `appended` is right after an UnreadableLog too.
  // This sets the log's `mark_id`, and for a neighbour that has one, its `live_path`.
  void add(OpenLog& log, Clock::time_point deadline, Appended& appended, const Watcher& watch = {});

  // When the log at that path was first read, if it was.
  std::optional<double> first_read(const std::string& live_path) const;
  // The id of its latest mark, or 0.
  std::int64_t last_mark(const std::string& live_path) const;
  std::vector<GrowingFile> growing_files() const;
  void set_state(std::int64_t mark_id, LogMark::State state);

  // Call it after the last file. Returns warnings.
  std::vector<std::string> finish();

 private:
  bool is_still_placed(OpenLog& log);
  // Gives the log a reader, unless it has nothing for the run.
  void find_place(OpenLog& log, Appended& appended);
  void update_mark(OpenLog& log, LogMark& mark);
  // The source that the file begins with, if one was ingested whole.
  StoredStart ingested_start(const LogFile& file);
  void look_for_held_records(OpenLog& log, const LogMark& own, StoredStart& stored,
                             Appended& appended);

  Database& database_;
  RunId run_;
  const NamedLogs& logs_;
  const ReadOptions& options_;
  Detail detail_;
  MarkSearch marks_;
  LogSources sources_;
  Routes routes_;
  std::optional<KnownFiles> whole_files_;
  std::optional<SourceId> marked_source_;  // That of the file being read, or that it begins with.
};

}  // namespace latdb
