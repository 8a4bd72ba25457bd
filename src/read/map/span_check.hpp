#pragma once

#include <set>

#include "src/read/reading.hpp"

namespace latdb {

// Finds two faults of tracing. An exporter that retries, or a search that returns a trace twice,
// repeats a span. And where a clock was set back, a negative duration wraps around to centuries.
class SpanCheck {
 public:
  // `id_fields` identify a span. Those that lack the last are all taken to differ.
  SpanCheck(Reading& reading, std::vector<std::string> id_fields)
      : reading_(reading), id_fields_(std::move(id_fields)) {}

  // Whether the record is to be stored. If not, the reading has been told why.
  bool admits(const Plan& plan, std::span<const Cell> cells, const std::optional<Number>& wall_us,
              std::int64_t line);
  // Must follow the last record.
  void finish();

 private:
  Reading& reading_;
  std::vector<std::string> id_fields_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> hashes_;
  std::int64_t repeats_ = 0;
};

}  // namespace latdb
