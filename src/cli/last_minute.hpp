#pragma once

#include <deque>
#include <string>

#include "src/read/resuming/recorded_samples.hpp"

namespace latdb {

// The figures that --follow shows on a terminal.
class LastMinute {
 public:
  // `written` is when their file last changed, in seconds since 1970.
  void add(const RecordedSamples& samples, double written);
  // "1,204 in the last minute, 3 failed: p50 12.0 ms, ...", at the time `now`.
  std::string text(double now);

 private:
  struct Recent {
    double ts;
    std::optional<double> wall_us;
    bool failed;
  };

  void forget_before(double now);

  std::deque<Recent> recent_;
  double lead_ = 0;  // Of the log's clock, which may be in another zone, over this machine's.
};

}  // namespace latdb
