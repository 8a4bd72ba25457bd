#pragma once

// A selection as ClickHouse's SQL. It need not be exact, since the Selector goes over the result:
// it must only keep every row that could match, and tell apart those that could be treated
// differently. Where SQL cannot be sure of a cell, as of "12ms", that cell is a class of its own.

#include "ext/slice/selector.hpp"
#include "src/transfer/cluster/fetch/cells.hpp"

namespace latdb::cluster {

struct SliceQuery {
  // `fields` and the range of ts are those of the part's source.
  SliceQuery(const Selector& selector, const RunContents::Part& part, const ColumnChoice& choice,
             std::span<const PushedField> fields, const TimeRange& dated);

  // Samples that agree in all the `keys` are treated alike, but for the value of the `column`.
  struct Classes {
    std::vector<std::string> keys;
    std::optional<std::size_t> column{};  // A SampleColumn. Without one, the keys cover the metric.
  };

  Cells cells;
  std::string condition;         // Empty if it would keep every row.
  std::vector<Classes> classes;  // For each metric.
};

}  // namespace latdb::cluster
