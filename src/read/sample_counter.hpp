#pragma once

#include "src/read/sink.hpp"

namespace latdb {

// For a trial reading.
class SampleCounter final : public Sink {
 public:
  SeriesId series(const SeriesKey&) override { return 0; }
  void add(SeriesId, const Sample&) override { ++count; }
  void declare_jobs(SeriesId, std::int64_t) override {}

  std::int64_t count = 0;
};

}  // namespace latdb
