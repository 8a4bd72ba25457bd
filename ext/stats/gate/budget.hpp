// How statistics and their budgets are written: "p99" and "10%".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ext/stats/gate/metric.hpp"

namespace latdb::stats {

// Two statistics are no percentiles: a count of slow operations, which only paired runs have,
constexpr std::string_view slow_name = "slow";
// and the share of samples that failed.
constexpr std::string_view failed_name = "failed";

// The fraction of "p99.9" or "0.999", if it is strictly between 0 and 1.
std::optional<double> parse_stat(std::string_view text);
// "p99.9" for 0.999.
std::string stat_name(double p);

struct Budget {
  enum class Kind : std::uint8_t {
    percent,  // "10%": head may be this much worse than base.
    amount,   // "+5ms", "+1MB", "+2" or "-100": the same in the metric's own terms.
    limit,    // "250ms", "64MiB" or "1000": head may go this far, whatever base did.
  };
  enum class Unit : std::uint8_t { microseconds, bytes, none };

  Kind kind = Kind::percent;
  double amount = 0;  // Percent, or else of `unit`. Never negative.
  Unit unit = Unit::microseconds;
  bool is_fall = false;  // Written with a minus.

  // Times are in ns, us, ms or s, and sizes in any of the `size_units`.
  static std::optional<Budget> parse(std::string_view text);
  // 5% for the median, and 10% for the noisier percentiles on its worse side.
  static Budget default_for(double p, const Metric& metric = {}) {
    return {Kind::percent, (p - 0.5) * metric.sign() > 0 ? 10.0 : 5.0};
  }
  std::string text() const;

  bool is_limit() const { return kind == Kind::limit; }
  // Whether it has a meaning for `metric`, as a time has none for a count.
  bool suits(const Metric& metric) const;
  // For a budget that is not in percent, and suits the metric.
  double amount_in(const Metric& metric) const {
    return unit == Unit::bytes ? amount / metric.unit_bytes : amount;
  }
};

// Exact, in the largest unit that leaves at least 1: "250ms".
std::string duration_text(double microseconds);

}  // namespace latdb::stats
