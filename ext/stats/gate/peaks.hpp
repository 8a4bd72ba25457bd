#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace latdb::stats {

struct WindowTail {
  std::int64_t n;
  double p95;
  double p99;
};

// For each window of one series: how many times the usual p99 its own is if it stands out, else 0.
// docs/slices.md has the rule.
std::vector<double> stand_out_ratios(std::span<const WindowTail> windows);

}  // namespace latdb::stats
