#pragma once

#include "src/read/resuming/first_samples.hpp"
#include "src/store/append/log_names.hpp"
#include "src/store/append/open_log.hpp"

namespace latdb {

// Finds the mark of a file that the run has read before, under any name. It lasts for one
// transaction.
class MarkSearch {
 public:
  struct Found {
    SourceId source;
    LogMark mark;
    Kinship kinship;
  };

  MarkSearch(Database& database, RunId run, const NamedLogs& logs, const ReadOptions& options);

  // The identifier of the log with that live path in this database.
  std::string log_at(const std::string& live_path) const { return origin_ + ':' + live_path; }
  // Whether the records of `other` are known to be others than those of `log`, even where they are
  // equal: the command names both, as it would two hosts' logs.
  bool are_rivals(const std::string& log, const std::string& other) const;
  // Whether `other` is only an earlier or a vaguer name for `log`.
  bool is_superseded(const std::string& other, const std::string& log) const;
  bool has_like_fields(SourceId source) const;

  std::optional<Found> find(OpenLog& log);

 private:
  bool is_believable(const OpenLog& log, const Found& found, FirstSamples& samples) const;
  bool is_own_monotonous_file(const OpenLog& log, const Found& found) const;

  Database& database_;
  RunId run_;
  const NamedLogs& logs_;
  const ReadOptions& options_;
  std::string origin_;
  std::map<std::int64_t, std::string> claims_;  // For each mark, the rotated file that had it.
};

}  // namespace latdb
