#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace latdb {

// Finds coordinated omission in a load test: stretches in which requests took so long that the
// tool, waiting for them, sent far fewer than usual. Its memory is bounded.
class StallWatch {
 public:
  // Requests may come in any order. One that failed may have no latency.
  void add(double start_s, std::optional<double> latency);
  // For the receipt. Empty unless stalls held back enough requests to move the p99.
  std::string remark() const;

 private:
  struct Stall {
    double start_s;
    double end_s;
    double waited_s;  // By all the requests in it.
  };

  std::vector<Stall> stalls() const;

  std::int64_t count_ = 0;
  std::int64_t timed_ = 0;
  double first_s_ = 0;
  double last_s_ = 0;
  double log_latency_sum_ = 0;
  std::vector<Stall> slowest_;  // A heap, with the shortest of them on top.
  double bin_s_ = 1e-3;
  std::unordered_map<std::int64_t, std::int64_t> starts_;  // By bin.
};

}  // namespace latdb
