// How statistics and their budgets are written: "p99" and "10%".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace latdb::stats {

// The one statistic that is no percentile: a count of slow operations, which only paired runs have.
constexpr std::string_view slow_name = "slow";

// The fraction of "p99.9" or "0.999", if it is strictly between 0 and 1.
std::optional<double> parse_stat(std::string_view text);
// "p99.9" for 0.999.
std::string stat_name(double p);

struct Budget {
  enum class Kind : std::uint8_t {
    percent,   // "10%": head may be this much slower than base.
    increase,  // "+5ms": the same in time.
    limit,     // "250ms": head may take this long, whatever base took.
  };

  Kind kind = Kind::percent;
  double amount = 0;  // Percent or microseconds.

  // The units are ns, us, ms and s.
  static std::optional<Budget> parse(std::string_view text);
  // 5% up to the median, and 10% for the noisier percentiles above it.
  static Budget default_for(double p) { return {Kind::percent, p <= 0.5 ? 5.0 : 10.0}; }
  std::string text() const;
};

// Exact, in the largest unit that leaves at least 1: "250ms".
std::string duration_text(double microseconds);

}  // namespace latdb::stats
