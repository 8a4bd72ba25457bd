#pragma once

#include "src/cli/comparison.hpp"
#include "src/race/contestants.hpp"
#include "src/store/ingest/ingest.hpp"

namespace latdb {

// The options of `race` and `bisect`.
struct RaceOptions {
  RaceOptions() = default;
  RaceOptions(const RaceOptions&) = delete;
  RaceOptions& operator=(const RaceOptions&) = delete;

  void declare(Arguments& arguments);
  // Before anything runs: throws if they do not fit together, or ask for what the machine lacks.
  void settle(const Session& session);

  std::int64_t last_round() const { return rounds.value_or(max_rounds.value_or(duet ? 80 : 40)); }
  // After this one, a race goes on only for its duets, or for a wall time that looks slower.
  std::int64_t last_round_for_turns() const { return max_rounds.value_or(40); }
  // How often the rounds may be judged.
  std::int64_t looks() const;

  RaceCommands commands;
  std::string build;
  bool duet = false;
  bool profile = false;
  std::optional<std::int64_t> rounds;
  std::optional<std::int64_t> max_rounds;
  std::optional<double> max_time_s;
  bool fail_fast = false;
  std::int64_t warmup_rounds = 0;
  std::array<Destination, 2> sides;  // A run without a name gets one from its race.
  StringMap tags;                    // Of both.
  bool replace = false;
  ReadOptions reading;
  Selection selection;
  Comparison comparison{selection};
};

}  // namespace latdb
