#pragma once

#include "src/read/resuming/log_reader.hpp"
#include "src/store/append/log_names.hpp"
#include "src/store/marks.hpp"

namespace latdb {

// The sources that logs are appended to: one for each log, and for each way of reading it.
class LogSources {
 public:
  LogSources(Database& database, RunId run, const NamedLogs& logs, const ReadOptions& options)
      : database_(database), run_(run), logs_(logs), options_(options) {}

  // Those of `log`, the latest first.
  std::vector<SourceId> of(const std::string& log) const;
  // The ways to try to read a file of `log`, in order. `marked` is the source of its earlier lines.
  std::vector<ReadOptions> readings(const std::string& log, std::optional<SourceId> marked) const;
  // Finds or makes the source for what was read of the `mark`'s file.
  SourceId source_for(const LogMark& mark, std::optional<SourceId> marked, const Receipt& receipt);
  // Two logs of files that have had records in common may have more, as a host's log and a central
  // one do, so their new lines go on being compared.
  void note_sharing(SourceId source, const std::set<SourceId>& holders);
  // The sources of the logs to compare that one with, and those logs.
  std::map<SourceId, std::string> sharing_with(const std::string& log) const;
  void note_growth(SourceId source, const LogMark& mark, const Receipt& receipt);

  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  std::string name_for(const std::string& log);

  Database& database_;
  RunId run_;
  const NamedLogs& logs_;
  const ReadOptions& options_;
  std::map<std::string, int> path_endings_;  // How many of the logs have each.
  std::vector<std::string> warnings_;
};

}  // namespace latdb
