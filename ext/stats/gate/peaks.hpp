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
// That is 1.25 times the median of the windows, and above it by four times both the scatter between
// them and the error that its own number of samples allows. It takes three windows of 100 samples.
std::vector<double> stand_out_ratios(std::span<const WindowTail> windows);

}  // namespace latdb::stats
