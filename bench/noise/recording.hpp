#pragma once

#include <map>
#include <string>
#include <vector>

#include "ext/stats/sample_order.hpp"

namespace latdb {

// Rounds of a benchmark on a real machine. bench/noise/README.md describes the file.
class Recording {
 public:
  static constexpr int samples = 500;  // In each series of each execution.
  using Execution = std::vector<stats::EncodedValues>;

  explicit Recording(const std::string& path);

  // Whether the times are those measured, rather than made to fit their figures.
  bool has_samples() const { return has_samples_; }
  bool has_role(const std::string& role) const { return roles_.contains(role); }
  int rounds() const;
  int series() const { return static_cast<int>(series_.size()); }
  const Execution& execution(const std::string& role, int round) const {
    return roles_.at(role).at(static_cast<std::size_t>(round));
  }

 private:
  bool has_samples_ = false;
  std::map<std::string, std::size_t> series_;
  std::map<std::string, std::vector<Execution>> roles_;
};

}  // namespace latdb
