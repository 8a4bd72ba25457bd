#pragma once

#include <array>

#include "src/cli/reading_files.hpp"

namespace latdb {

// Two runs in a scratch database, base and head, which grow by a round at a time.
class PairedRuns {
 public:
  // `race` has the identifier and the looks.
  PairedRuns(const std::array<Destination, 2>& sides, RaceRound race, const ReadOptions& options,
             Detail detail);

  // Reads the next round from `files`, at these places. Adds both sides, or throws a SideFailure
  // and adds neither.
  void add_round(InputFiles& files, std::array<std::size_t, 2> places);
  // The receipts since the last call, but for those that would say nothing new of their side.
  void tell_receipts();

  Database& database() { return *scratch_; }
  const std::vector<std::string>& runs() const { return runs_; }
  std::int64_t rounds() const { return last_.round; }

  struct SideFailure : Error {
    SideFailure(std::size_t of_side, const char* cause) : Error("{}", cause), side(of_side) {}
    std::size_t side;
  };

 private:
  std::unique_ptr<Database> scratch_;
  std::vector<std::string> runs_;
  RaceRound last_;
  std::array<Importer, 2> importers_;
  std::set<std::string> readings_;  // What the receipts have said.
  std::vector<std::pair<std::string, Ingested>> untold_;
};

}  // namespace latdb
