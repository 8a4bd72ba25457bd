#pragma once

#include <chrono>

#include "src/read/logs/log_reader.hpp"
#include "src/store/ingest/ingest.hpp"
#include "src/store/marks.hpp"

namespace latdb {

// A file of a log, and what is kept of its reading from one transaction to the next.
struct OpenLog {
  enum class Kind : std::uint8_t {
    file,
    stream,     // A copy of what a pipe has brought. It only grows.
    neighbour,  // A file that counts only if a mark shows it to be one of the log's.
  };

  OpenLog(Descriptor descriptor, std::string name, Kind log_kind)
      : file(std::move(descriptor), std::move(name)), kind(log_kind) {}

  LogFile file;
  Kind kind;
  std::optional<LogReader> reader{};
};

struct Appended {
  Ingested added;
  bool is_at_end = true;
  std::optional<std::int64_t> waiting_line{};  // A record that has no end yet.
};

// Adds to a run the records of a log's files that it lacks. All that are read alike go to one
// source. The caller holds a transaction, and must drop it after any exception but UnreadableLog.
class Appender {
 public:
  using Clock = std::chrono::steady_clock;
  using Watcher = std::function<void(const RecordedSamples&)>;

  // A source that this makes is called `source_name`.
  Appender(Database& database, RunId run, std::string source_name, const ReadOptions& options,
           Detail detail);

  // Stops early once the `deadline` has passed. `appended` is right after an UnreadableLog too.
  void add(OpenLog& log, Clock::time_point deadline, Appended& appended, const Watcher& watch = {});
  // Whether the run has any file of a log.
  bool has_marks();
  // Call it after the last file. Returns warnings.
  std::vector<std::string> finish();

 private:
  class Pipeline;

  // Gives the log a reader, unless it has nothing for the run.
  void find_place(OpenLog& log, Appended& appended);
  // The source that the file begins with, if one was ingested whole.
  StoredStart ingested_start(const LogFile& file);
  std::optional<Overlap> overlap_with_latest(LogFile& file, const LogMark& own);
  bool is_still_placed(OpenLog& log);
  ReadOptions options_for_file() const;
  SourceId source_for(const Receipt& receipt);
  void note_growth(SourceId source, const LogMark& mark, const Receipt& receipt);

  Database& database_;
  RunId run_;
  std::string source_name_;
  const ReadOptions& options_;
  Detail detail_;
  std::optional<KnownFiles> whole_files_;
  std::optional<SourceId> marked_source_;  // That of the file being read, or that it begins with.
  std::vector<std::string> warnings_;
};

}  // namespace latdb
