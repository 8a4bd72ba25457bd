#pragma once

#include <optional>
#include <string>

#include "src/input/timestamp.hpp"
#include "src/read/field.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// The field for the date that starts a log line.
constexpr std::string_view log_time_field = "log_time";
// Removes that date, with a bracket before it, from `line`. Empty if there is none.
std::string_view take_log_time(std::string_view& line);

// Reads one file's timestamps, in the order of day and month that its dates show.
class DateStyle {
 public:
  explicit DateStyle(Reading& reading) : reading_(reading) {}

  // Takes the evidence of a cell ahead of reading it.
  void observe(const Cell& cell);
  // `clock` is the cell, if any, that may hold the time of day of a bare date. The receipt tells
  // of the first cell that is meant as a date and cannot be read.
  std::optional<double> read(const Field& field, const Cell& cell, const Cell* clock,
                             std::int64_t line);

 private:
  void note_unread(const Field& field, const Cell& cell, std::int64_t line);

  Reading& reading_;
  DateOrder order_ = DateOrder::unknown;
  bool has_noted_ = false;
  std::string joined_;
};

}  // namespace latdb
