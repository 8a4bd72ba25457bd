#pragma once

#include <array>

#include "src/cli/reading_files.hpp"
#include "src/race/contestants.hpp"

namespace latdb {

// Two runs in a scratch database, base and head, which grow by a round at a time.
class PairedRuns {
 public:
  // `race` has the identifier and the looks.
  PairedRuns(const std::array<Destination, 2>& sides, RaceRound race, ReadOptions options,
             Detail detail);

  // Reads the next round from `files`, at these places. Adds both sides, or throws a SideFailure
  // and adds neither. The wall times of a duet are dropped.
  void add_round(InputFiles& files, std::array<std::size_t, 2> places, bool is_duet = false);
  // The receipts since the last call, but for those that would say nothing new of their side.
  void tell_receipts();

  Database& database() { return *scratch_; }
  const std::vector<std::string>& runs() const { return runs_; }
  bool is_latency_cpu_time() const { return is_latency_cpu_time_; }
  const std::string& race() const { return last_.race; }
  std::int64_t rounds() const { return last_.round; }

 private:
  std::unique_ptr<Database> scratch_;
  std::vector<std::string> runs_;
  RaceRound last_;
  ReadOptions options_;
  bool is_latency_cpu_time_ = false;
  std::array<Importer, 2> importers_;
  std::set<std::string> readings_;  // What the receipts have said.
  std::vector<std::pair<std::string, Ingested>> untold_;
};

// What the two sides have just given, for add_round().
InputFiles results_of(const Contestants& contestants, const Session& session, std::int64_t round);

}  // namespace latdb
