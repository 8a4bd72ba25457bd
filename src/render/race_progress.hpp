#pragma once

#include "src/render/gate_rows.hpp"
#include "src/render/progress_bar.hpp"

namespace latdb {

// How a race stands after a look, from its rows of latency_gate.
class Standing {
 public:
  explicit Standing(const Rows& gate);

  bool is_decided() const { return undecided_.empty(); }
  bool has_failure() const { return has_failure_; }
  // "1 regressed, 3 ok; 2 undecided: decode p99, decode slow".
  std::string text() const;

 private:
  VerdictCounts decided_;
  std::vector<std::string> undecided_;
  bool has_failure_ = false;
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
