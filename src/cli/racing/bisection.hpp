#pragma once

// The search for the commits that made a series worse. docs/gate-methods.md has the method.

#include <map>
#include <set>

#include "src/cli/racing/race.hpp"

namespace latdb {

// Where a change lies: in the last of `commits`, or in some of them.
struct Step {
  enum class Kind : std::uint8_t {
    commit,
    unusable,  // None of the commits but the last could be raced.
    spread,    // Its parts do not add up to it, or are too small to tell.
  };

  Kind kind = Kind::commit;
  Commit from;
  std::vector<Commit> commits;
  std::shared_ptr<Race> race;  // Of `from` against the last commit,
  std::vector<Row> rows;       // and its rows that show the change.
};

class Bisection {
 public:
  // `ends` is the race of the first commit against the last, and has found head worse.
  Bisection(const Session& session, const RaceOptions& options, Builds& builds,
            std::shared_ptr<Race> ends);

  // `line` is as Repository::line() gives it. If this throws, steps() has what was found by then.
  void search(std::span<const Commit> line);
  // The oldest first.
  const std::vector<Step>& steps() const { return steps_; }
  // The commits that were passed over, each with the reason.
  const std::vector<std::string>& passed_over() const { return passed_over_; }

 private:
  using Line = std::span<const Commit>;

  // `rows` are of the race of its ends, and empty if only its neighbours' races point to it.
  void narrow(Line line, const Rows& rows);
  // Makes it a step, if its change exceeds what was found in it, from `first_step` on.
  void confirm(Step::Kind kind, Line line, std::size_t first_step);
  // Whether the change that a merge makes was found among the commits that it brings.
  bool search_merged(const Commit& parent, const Commit& merge);
  // A place between the ends, and the race up to it. Nothing if no commit there is usable.
  std::optional<std::pair<std::size_t, Rows>> split(Line line);
  // Nothing if one of them cannot be built or run, unless it could before.
  std::optional<Rows> try_probe(const Commit& base, const Commit& head);
  Rows probe(const Commit& base, const Commit& head);
  std::unique_ptr<Race> race(const Commit& base, const Commit& head, bool is_final);
  void pass_over(const Commit& commit, std::string_view reason, std::string_view details);

  bool any(const Rows& rows, bool (Bisection::*test)(const Row&) const) const;
  // Whether the race of a range shows a change that its steps, from `first_step` on, do not
  // explain.
  bool is_left_over(const Rows& rows, std::size_t first_step) const;
  // These judge a row of a race between two of the commits.
  double share_of(const Row& row, const Value& change_pct) const;
  bool shows_step(const Row& row) const;
  bool hints_at_step(const Row& row) const;
  bool is_awaited(const Row& row) const;
  bool is_explained(const Row& row, std::span<const Step> steps) const;

  const Session& session_;
  const RaceOptions& options_;
  Builds& builds_;
  std::shared_ptr<Race> ends_;
  std::pair<std::string, std::string> ends_hashes_;
  std::set<std::string> series_;  // Those that got worse between the ends.
  // For each of their statistics, ln(head/base) in the narrowest range around the one at hand in
  // which it regressed.
  std::map<std::string, double> changes_;
  std::set<std::string> usable_;  // Hashes.
  std::set<std::string> unusable_;
  std::vector<std::string> passed_over_;
  std::vector<Step> steps_;
};

}  // namespace latdb
