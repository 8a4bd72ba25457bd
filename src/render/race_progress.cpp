#include "src/render/race_progress.hpp"

#include <fmt/format.h>

#include "ext/base/text.hpp"
#include "ext/stats/gate/round.hpp"
#include "src/render/readable.hpp"
#include "src/render/series_rows.hpp"

namespace latdb {
namespace {

using stats::Verdict;

// Whether more rounds might prove that wall time fell, and so pass a rise in CPU time.
bool may_excuse(const Row& wall) {
  return wall["proven"].is_null() && wall["delta_pct"].real() < -stats::likely_fall_pct;
}

// Under load one estimate is often far off, so a median must also have ruled out a large rise.
bool looks_unchanged(const Row& row) {
  constexpr double most_hidden_pct = 25;
  const Value& high_pct = row["high_pct"];
  return !is_suspect(row) && !contains(row["note"].text(), "faster rounds") &&
         (figure_of(row) != "p50" || (!high_pct.is_null() && high_pct.real() < most_hidden_pct));
}

// Whether `other`, the same figure on the other clock, makes the undecided `row` needless.
bool stands_in_for(const Row* other, const Row& row) {
  if (other == nullptr || !stats::is_decided(verdict_of(*other))) return false;
  if (stats::fails_gate(verdict_of(*other), false))
    return !resource_of(row).empty() || !may_excuse(row);
  return verdict_of(row) == Verdict::inconclusive && looks_unchanged(row);
}

}  // namespace

Standing::Standing(const Rows& gate, bool is_strict) {
  for (const std::span<const Row> series : rows_by_series(gate)) {
    for (const Row& row : series) {
      if (row["verdict"].is_null()) continue;
      const Verdict verdict = verdict_of(row);
      const bool is_cpu_time = resource_of(row) == cpu_time_name;
      const Row* const other = resource_of(row) == peak_memory_name
                                   ? nullptr
                                   : counterpart(series, row, is_cpu_time ? "" : cpu_time_name);
      has_cpu_time_ |= is_cpu_time;
      has_failure_ |= stats::fails_gate(verdict, false) &&
                      !(is_cpu_time && other != nullptr && may_excuse(*other));
      const bool awaits_excuse = !is_cpu_time && other != nullptr &&
                                 stats::fails_gate(verdict_of(*other), false) && may_excuse(row);
      // Where a side has had no times, there is nothing to wait for.
      if ((stats::is_decided(verdict) && !awaits_excuse) || row["evidence"].is_null()) {
        decided_.add(verdict);
      } else if (is_strict || !stands_in_for(other, row)) {
        open_.push_back(row);
      } else {
        has_stand_in_ = true;
      }
    }
  }
}

int Standing::turns_in_four() const {
  if (std::ranges::none_of(open_, is_of_duets)) return 4;
  return looks_slower_in_turns() ? 2 : 1;
}

bool Standing::looks_slower_in_turns() const {
  return std::ranges::any_of(open_,
                             [](const Row& row) { return !is_of_duets(row) && is_suspect(row); });
}

std::string Standing::advice() const {
  const auto is_noisy_median = [&](const Row& row) {
    return figure_of(row) == "p50" && verdict_of(row) == Verdict::inconclusive &&
           resource_of(row) == (has_cpu_time_ ? cpu_time_name : "");
  };
  if (std::ranges::none_of(open_, is_noisy_median)) return "";
  return fmt::format(
      "noise has left a median undecided. --duet runs both sides at once on one core, which "
      "cancels most noise{}",
      has_cpu_time_ ? "" : "; it needs --time, or results with a CPU time such as cpu_time_us");
}

std::string Standing::text() const {
  std::string text = decided_.text();
  if (open_.empty()) return text;
  constexpr std::size_t most_named = 3;
  std::vector<std::string> named;
  for (const Row& row : std::span(open_).first(std::min(open_.size(), most_named)))
    named.push_back(series_title(row) + ' ' + row["stat"].text());
  return fmt::format("{}{}{} undecided: {}{}", text, text.empty() ? "" : "; ",
                     with_commas(std::ssize(open_)), join(named, ", "),
                     named.size() < open_.size() ? ", ..." : "");
}

RaceProgress::RaceProgress(std::int64_t last_round, bool is_fixed)
    : of_last_(fmt::format("of {}{}", is_fixed ? "" : "at most ", last_round)) {}

void RaceProgress::show_warmup(std::int64_t round, std::int64_t rounds) {
  line_.show(fmt::format("warm-up round {} of {}", round, rounds));
}

void RaceProgress::show_round(std::int64_t round) { line_.show(place(round)); }

void RaceProgress::tell_look(std::int64_t round, const Standing& standing) const {
  tell(place(round) + ": " + standing.text());
}

std::string RaceProgress::place(std::int64_t round) const {
  const auto taken = (std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1);
  return fmt::format("round {} {} ({}:{:02})", round, of_last_, taken / 60, taken % 60);
}

}  // namespace latdb
