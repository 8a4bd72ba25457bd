#pragma once

// A selection as ClickHouse's SQL. It need not be exact, since the Selector goes over the result:
// it must only keep every row that could match, and tell apart those that could be treated
// differently. Where SQL cannot be sure of a cell, as of "12ms", that cell is a class of its own.

#include "ext/slice/distant_runs.hpp"
#include "ext/slice/selector.hpp"

namespace latdb::cluster {

// What a query fetches of each sample, besides `failed`.
struct Cells {
  enum class Extra : std::uint8_t { some_fields, flat, as_it_is };
  bool operator==(const Cells&) const = default;

  ColumnChoice::NumberSet columns = ColumnChoice::whole_rows().numbers;
  Extra extra = Extra::as_it_is;
  std::vector<std::string> fields{};
};

// The leaf of that name as JSON, or '' if the sample has none.
std::string cell_in_sql(const std::string& field);
// Every leaf, as one object.
constexpr std::string_view flat_in_sql = "if(flat = '', extra, flat)";

struct SliceQuery {
  bool operator==(const SliceQuery&) const = default;

  // `fields` and the range of ts are those of the part's source.
  SliceQuery(const Selector& selector, const RunContents::Part& part,
             std::span<const FieldEntry> fields, const TimeRange& dated);

  Cells cells;
  std::string condition;
  std::vector<std::vector<std::string>> classes;  // For each metric: what to group by.
};

}  // namespace latdb::cluster
