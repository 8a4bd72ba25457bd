#pragma once

// The one pass over all fields. It keeps a bounded number of samples to search among, and exact
// sums of the fields that are times.

#include "ext/explain/field_survey.hpp"
#include "ext/explain/side.hpp"

namespace latdb::explain {

struct KeptSample {
  double ts;             // NaN for none.
  std::int64_t place;    // In its part.
  std::uint32_t part;    // Among the parts of its run.
  std::uint32_t source;  // Its id.
  std::uint32_t series;
  bool is_head;
  bool is_slow;
};

struct KeptField {
  std::string name;
  std::vector<std::string> values{""};  // The first stands for none.
  std::vector<std::uint32_t> codes{};   // For each sample, an index of those.
};

// Of the samples that have some field.
struct TimeSums {
  double count = 0;
  double field = 0;
  double metric = 0;
};

struct SlowestSample {
  Number value;
  const RunContents::Part* part;
  std::int64_t id;
  std::optional<Number> sample_id;
  std::optional<Number> ts;
};

struct Gathered {
  std::vector<KeptSample> samples;
  std::vector<KeptField> fields;  // The survey's candidates.
  // By side and series, and then by time field. The second of each pair is of the slow samples.
  std::array<std::vector<std::vector<std::array<TimeSums, 2>>>, 2> times;
  std::set<std::size_t> unreadable_times;
  std::vector<SlowestSample> slowest;  // Of head, the slowest first.
};

// Head is the last of the `sides`, or the only one. Slow samples are kept at a higher rate than
// others, each rate the same for both sides.
Gathered gather(std::span<Side* const> sides, const SeriesNumbers& numbers,
                const FieldSurvey& survey);

// The sample's `extra`, member by member.
StringMap members_of(RunContents& run, const SlowestSample& sample);

}  // namespace latdb::explain
