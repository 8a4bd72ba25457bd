#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "src/read/input/prefix_search.hpp"
#include "src/read/reading.hpp"
#include "src/store/ingest/collector.hpp"
#include "src/store/source_facts.hpp"

namespace latdb {

// Where an ingest puts its files: the options of the same names.
struct Destination {
  std::string run;  // If empty, each file becomes a run named after it.
  bool replace = false;
  StringMap tags{};
  std::optional<double> at{};
};

struct Ingested {
  std::string run;
  // The same bytes, or all of an export's samples, were already in `run`, so nothing was added.
  bool is_duplicate = false;
  std::string twin;  // The file that brought those bytes, if the same Ingester stored it.
  // What --replace deleted.
  std::int64_t replaced_sources = 0;
  std::int64_t replaced_samples = 0;
  Receipt receipt;
  SampleCounts counts;
  std::vector<std::string> exported_runs;  // If the file is an export, the runs that it names.
};

// "logs/run.log.gz" gives "run.log.gz", and "run".
std::string source_name_for(const std::string& path);
std::string run_name_for(const std::string& path);

// The sources of `run` that hold just one whole file, and got the same --set.
KnownFiles whole_files_of(Database& database, RunId run, const ReadOptions& options);

// Throws, with the reason, if the file gave nothing.
void require_samples(const std::string& file, const Ingested& result);

// Stores files. The caller holds a transaction, and must drop it after an exception.
class Ingester {
 public:
  Ingester(Database& database, Destination destination, const ReadOptions& options,
           Detail detail = Detail::samples);

  // As a `round` of a race, the file is one execution, and counts even if another has its bytes.
  Ingested add_file(Input& input, const std::optional<RaceRound>& round = std::nullopt);
  // The run that `file` goes to, as add_file() finds or makes it. It tells `result`.
  RunId prepare_run(const std::string& file, Ingested& result);
  // Call it after the last file, if the database is kept.
  void finish();
  // About runs that now pool what should probably stay apart.
  std::vector<std::string> warnings();

 protected:
  // The run that may hold the start of `file`.
  std::optional<RunId> earlier_run(const std::string& file);
  // Appends the file, if it is one of a log that `run` has.
  std::optional<Ingested> add_to_log(Input& input, RunId run);
  // Puts the new `source` in the place of an `earlier` one that its file begins with, unless that
  // may be by chance. Returns whether it did.
  bool replace_start(const Input& input, SourceId source, const PrefixSearch::Found& earlier,
                     Ingested& result);
  // Takes from the new `source` whatever its run held before, by the rules of a merge. Returns how
  // many of its samples are left, if not all are. It is then gone, and those are another source's.
  std::optional<std::int64_t> leave_out_held(SourceId source, const std::string& name,
                                             bool is_edited,
                                             const std::function<bool(SourceId)>& is_apart);
  // Whether the source is of a file in another folder that came with `file`, as another host's
  // does.
  bool is_rival(SourceId source, const std::string& file) const;
  void remove_if_replaced(const std::string& run, Ingested& result);
  // Finds or makes the run, and gives it the destination's time and tags.
  RunId open_run(const std::string& name, std::optional<double> time_if_new);
  SampleCounts store_samples(const Input& input, RunId run, SourceId source,
                             const std::function<void(Sink&)>& read);
  static std::string round_fingerprint(const std::string& of_file, const std::string& run,
                                       const RaceRound& round);
  // Whether the bytes are stored already; if so, tells `result` where.
  bool find_duplicate(const std::string& fingerprint, RunId run, Ingested& result);

  Database& database_;
  Destination destination_;
  const ReadOptions& options_;
  Detail detail_;
  std::set<std::string> runs_written_;
  std::map<std::string, std::set<std::string>> retagged_;  // The warnings for each run.
  std::map<SourceId, std::string> files_written_;
  std::map<RunId, KnownFiles> whole_files_;
};

}  // namespace latdb
