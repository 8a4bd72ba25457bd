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

struct Change {
  enum class Method : std::uint8_t {
    none,
    order_statistics,
    prediction,
    welch,
    hodges_lehmann,
    faster_halves
  };
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  struct Side {
    std::uint64_t n = 0;
    std::uint64_t executions = 0;  // That have times.
    double value = unknown;        // The median of the executions' quantiles.
  };

  Verdict verdict = Verdict::ok;
  Method method = Method::none;
  bool is_over_budget = false;  // By the estimate alone.
  Side base;
  Side head;
  double delta_pct = unknown;
  double low_pct = unknown;  // Infinite if unbounded.
  double high_pct = unknown;
  std::string note;          // Why the verdict is what it is, or what would settle it.
  std::uint64_t rounds = 0;  // Those on which the verdict rests, if the sides are paired.

  // A side that lacks the series is empty. The others have `p`, and the same alpha.
  static Change judge(const std::optional<Evidence>& base, const std::optional<Evidence>& head,
                      double p, Budget budget);
  // Throws BlobError.
  static Change decode(std::string_view blob);
  std::string encode() const;
};

}  // namespace latdb::stats
