#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ext/columns/columns.hpp"

namespace latdb {

// The name of a series whose file gives none.
constexpr std::string_view default_series_name = "latency";

// The name of a failure that belongs to no one series. latency_gate knows it too.
constexpr std::string_view failed_execution_name = "(execution failed)";

// Those of the 404s for which a server has no route, and of the names past the limit. The views of
// the gate know the first too.
constexpr std::string_view not_found_name = "(not found)";
constexpr std::string_view other_name = "(other)";

// A Router decides the series of any name that is not plain.
enum class NameKind : std::uint8_t {
  plain,
  message,
  route,      // As assign_route() makes it.
  not_found,  // The same, of a request that a server answered with 404.
};

struct SeriesKey {
  std::string_view name = default_series_name;
  std::optional<std::int64_t> seq_len;
  std::string_view labels = "{}";  // As json_object() writes them.
  NameKind kind = NameKind::plain;
};

// One measurement. The fields are the columns of the `samples` view.
struct Sample {
  std::optional<Number> wall_us;
  std::optional<Number> kernel_us;
  std::optional<Number> mem_read;
  std::optional<Number> mem_write;
  std::optional<std::int64_t> sample_id;
  std::optional<double> ts;
  bool failed = false;
  bool is_added = false;   // By --expected-interval, for the last sample that was not.
  std::string_view extra;  // A JSON object, or empty.
  std::int64_t count = 1;  // So many equal samples. Above 1 only in a series that is unordered.
};

// Calls `use(SampleColumn, std::optional<Number>)` with what each column has for the sample.
void for_each_number(const Sample& sample, const auto& use) {
  using enum SampleColumn;
  const auto number = [](const auto& value, const auto& convert) {
    return value ? std::optional(convert(*value)) : std::nullopt;
  };
  use(wall_us, sample.wall_us);
  use(kernel_us, sample.kernel_us);
  use(sample_id, number(sample.sample_id, Number::integer));
  use(ts, number(sample.ts, Number::narrowest));
  use(mem_read, sample.mem_read);
  use(mem_write, sample.mem_write);
  use(failed, sample.failed ? std::optional(Number::integer(1)) : std::nullopt);
}

// Adds a row, and leaves the columns that it has no value for short.
void append_sample(Columns& batch, const Sample& sample);
// Its `extra` is empty unless the batch has that as text.
Sample sample_in_row(const Columns& batch, std::size_t row);

using SeriesId = std::uint32_t;

class Profile;

// Where a reader puts what it finds in one file. It copies what it keeps.
class Sink {
 public:
  virtual ~Sink() = default;
  // Equal keys give equal ids. A series that gets no sample is not stored.
  virtual SeriesId series(const SeriesKey& key) = 0;
  virtual void add(SeriesId series, const Sample& sample) = 0;
  // Those `rows` of the batch, with the series of each.
  virtual void add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows);
  // If not, a reader may spare itself the work of `extra`.
  virtual bool wants_details() const { return true; }
  // Even a plain question about these samples reads their `extra`. Long after the first, it may be
  // too late.
  virtual void declare_details_needed() {}
  // Whether a sample with a count takes the room of so many.
  virtual bool wants_rows() const { return true; }
  // How many jobs a harness was asked to run. The first call for a name counts.
  virtual void declare_jobs(SeriesId series, std::int64_t jobs) = 0;
  // The series' values come from a histogram, so their order says nothing. Call it before add().
  virtual void declare_unordered(SeriesId /*series*/) {}
  // The samples were stored before, so no limit on a file's series applies to them.
  virtual void declare_stored() {}
  // A file holds at most one. A sink that is only for samples drops it.
  virtual void add_profile(Profile&& /*profile*/) {}
};

}  // namespace latdb
