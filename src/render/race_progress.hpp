#pragma once

#include "src/render/gate_rows.hpp"
#include "src/render/progress_bar.hpp"

namespace latdb {

// How a race stands after a look, from the rows of its comparison.
class Standing {
 public:
  // Unless it `is_strict`, CPU time and wall time stand in for each other: once one is decided, the
  // other is waited for only if it shows a sign of changing the outcome.
  Standing(const Rows& gate, bool is_strict);

  bool is_decided() const { return open_.empty(); }
  const char* why_decided() const {
    return has_stand_in_ ? "each comparison is decided in CPU time or in wall time"
                         : "every comparison is decided";
  }
  // One that further rounds would not take back.
  bool has_failure() const { return has_failure_; }
  // Whether something that duets do not measure is undecided, and over its budget.
  bool looks_slower_in_turns() const;
  // Of four rounds of a race with duets, how many should run in turns.
  int turns_in_four() const;
  // What might decide the medians that noise has left open. Empty if there are none.
  std::string advice() const;
  // "1 regressed, 3 ok; 2 undecided: decode p99, decode slow".
  std::string text() const;

 private:
  VerdictCounts decided_;
  std::vector<Row> open_;
  bool has_failure_ = false;
  bool has_cpu_time_ = false;
  bool has_stand_in_ = false;
};

// On stderr: a lasting line for each look, and on a terminal a passing one for each round.
class RaceProgress {
 public:
  RaceProgress(std::int64_t last_round, bool is_fixed);

  void show_warmup(std::int64_t round, std::int64_t rounds);
  void show_round(std::int64_t round);
  void clear() { line_.clear(); }
  // For a race that takes no looks.
  void tell_round(std::int64_t round) const { tell(place(round)); }
  void tell_look(std::int64_t round, const Standing& standing) const;

 private:
  std::string place(std::int64_t round) const;

  std::string of_last_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  ProgressBar line_;
};

}  // namespace latdb
