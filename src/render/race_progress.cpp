#include "src/render/race_progress.hpp"

#include <fmt/format.h>

#include "ext/base/text.hpp"
#include "src/render/readable.hpp"

namespace latdb {

Standing::Standing(const Rows& gate) {
  for (const Row& row : gate) {
    const stats::Verdict verdict = verdict_of(row);
    has_failure_ |= stats::fails_gate(verdict, false);
    // Where a side has had no times, there is nothing to wait for.
    if (stats::is_decided(verdict) || row["evidence"].is_null()) {
      decided_.add(verdict);
    } else {
      undecided_.push_back(series_title(row) + ' ' + row["stat"].text());
    }
  }
}

std::string Standing::text() const {
  std::string text = decided_.text();
  if (undecided_.empty()) return text;
  constexpr std::size_t most_named = 3;
  const std::size_t named = std::min(undecided_.size(), most_named);
  return fmt::format(
      "{}{}{} undecided: {}{}", text, text.empty() ? "" : "; ", with_commas(std::ssize(undecided_)),
      join(std::span(undecided_).first(named), ", "), named < undecided_.size() ? ", ..." : "");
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
