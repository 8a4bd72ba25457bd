#include "src/cli/last_minute.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/stats/pool.hpp"
#include "ext/stats/summary.hpp"
#include "src/render/readable.hpp"

namespace latdb {

void LastMinute::add(const RecordedSamples& samples, double written) {
  // More than this come only from a backlog of samples that have no ts.
  constexpr std::size_t most_samples = 5'000'000;
  for (std::size_t row = 0; row < samples.size(); ++row) {
    const Sample sample = sample_in_row(samples.batch(), row);
    if (sample.ts) lead_ = *sample.ts - written;
    recent_.push_back({written + lead_,
                       sample.wall_us ? std::optional(sample.wall_us->as_real()) : std::nullopt,
                       sample.failed});
    if (recent_.size() > most_samples) recent_.pop_front();
  }
  forget_before(written);
}

void LastMinute::forget_before(double now) {
  std::erase_if(recent_, [&](const Recent& each) { return std::abs(each.ts - now - lead_) > 60; });
}

std::string LastMinute::text(double now) {
  forget_before(now);
  if (recent_.empty()) return "last minute: no samples";
  stats::Pool times;
  for (const Recent& each : recent_) {
    if (each.wall_us) times.add(Number::real(*each.wall_us));
  }
  std::string line = "last minute: n " + with_commas(std::ssize(recent_));
  if (times.count() > 0) {
    static const std::array fractions{stats::Fraction(0.5), stats::Fraction(0.95),
                                      stats::Fraction(0.99)};
    const stats::Summary summary = stats::Summary::of(times, fractions);
    line += fmt::format(", p50 {}, p95 {}, p99 {}", readable_duration(summary.percentiles[0].value),
                        readable_duration(summary.percentiles[1].value),
                        readable_duration(summary.percentiles[2].value));
  }
  const auto failed = std::ranges::count_if(recent_, &Recent::failed);
  return failed > 0 ? fmt::format("{}, {} failed", line, with_commas(failed)) : line;
}

}  // namespace latdb
