#pragma once

#include "src/cli/command.hpp"
#include "src/race/contestants.hpp"
#include "src/store/ingest/ingest.hpp"

namespace latdb {

// The arguments of `race` that `diff` does not have.
struct RaceOptions {
  void declare(Arguments& arguments);
  // Throws if they do not fit together. Names the runs after `race` where they have no name.
  void settle(const std::string& race);

  std::int64_t last_round() const { return rounds.value_or(max_rounds.value_or(40)); }
  // How often the rounds may be judged.
  std::int64_t looks() const;

  RaceCommands commands;
  std::optional<std::int64_t> rounds;
  std::optional<std::int64_t> max_rounds;
  std::optional<double> max_time_s;
  bool fail_fast = false;
  std::int64_t warmup_rounds = 0;
  std::array<Destination, 2> sides;
  StringMap tags;  // Of both.
  bool replace = false;
};

}  // namespace latdb
