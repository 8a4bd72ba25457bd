#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "src/read/reading.hpp"
#include "src/read/sniff/survey.hpp"

namespace latdb {

// What each cell is for, in records that have one particular list of fields.
struct Layout {
  enum class Use : std::uint8_t {
    extra,
    wall,
    kernel,
    name,
    label,
    seq_len,
    sample_id,
    timestamp,
    unit,
    mem_read,
    mem_write,
    outcome,  // May mark a failure.
  };

  // `value` is the field that holds the latency.
  Layout(std::shared_ptr<const Fields> fields, const Field& value, const ReadOptions& options);

  std::shared_ptr<const Fields> fields;
  std::vector<Use> uses;
  std::optional<std::size_t> wall_column;
  std::optional<std::size_t> unit_column;
  std::optional<std::size_t> clock_column;  // A `time` beside a `date`.
  std::optional<Unit> wall_unit;
};

}  // namespace latdb
