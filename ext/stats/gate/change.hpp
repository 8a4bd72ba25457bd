// The gate's judgement of one statistic of one series. docs/gate-methods.md explains it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "ext/stats/gate/budget.hpp"
#include "ext/stats/gate/evidence.hpp"
#include "ext/stats/gate/verdict.hpp"

namespace latdb::stats {

// What a percentile is held to.
struct Rules {
  double p = 0.5;
  Budget budget;  // It suits the metric.
  Metric metric{};
  std::optional<double> noise_pct{};  // How far reruns differ, if the user has said.
  bool has_failure_budget = false;    // Failures are then judged apart, by Change::of_failures().
  // Head's values without those of its failed samples. Where it is given, a failed sample is over
  // any limit.
  Pool* succeeded = nullptr;
  double scatter = 1;  // The p95 over the p50, as the series with enough samples usually have it.
};

struct Change {
  enum class Method : std::uint8_t {
    none,
    order_statistics,
    prediction,
    welch,
    hodges_lehmann,
    faster_halves,
    exact,
    pair_differences
  };
  // Which way head is proven to differ, by however little.
  enum class Proven : std::uint8_t { nothing, worse, better };
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  struct Side {
    std::uint64_t n = 0;
    std::uint64_t executions = 0;  // That have times.
    double value = unknown;        // The change is that from base's value to head's.
  };

  Verdict verdict = Verdict::ok;
  Method method = Method::none;
  Proven proven = Proven::nothing;
  bool is_over_budget = false;  // By the estimate alone.
  Side base;
  Side head;
  double delta_pct = unknown;
  double low_pct = unknown;  // Infinite if unbounded.
  double high_pct = unknown;
  std::string note;          // Why the verdict is what it is, or what would settle it.
  std::uint64_t rounds = 0;  // Those on which the verdict rests, if the sides are paired.

  // A side that lacks the series is empty. The others have the percentile, and the same alpha.
  static Change judge(const std::optional<Evidence>& base, const std::optional<Evidence>& head,
                      const Rules& rules);
  // Holds the share of head's samples that failed to `most_pct`. The values are in percent.
  static Change of_failures(const std::optional<Evidence>& base,
                            const std::optional<Evidence>& head, double most_pct);
  // Throws BlobError.
  static Change decode(std::string_view blob);
  std::string encode() const;
};

}  // namespace latdb::stats
