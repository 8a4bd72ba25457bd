#include "src/read/map/derived_time.hpp"

#include <cmath>

#include "ext/values/exact_time.hpp"

namespace latdb {
namespace {

std::optional<BadCell> take_difference(const Plan& plan, std::span<const Cell> cells,
                                       std::size_t start, std::size_t end, bool has_failed,
                                       std::optional<Number>& time) {
  if (cells[start].is_missing() || cells[end].is_missing()) return std::nullopt;
  const std::optional<Unit> own_unit =
      plan.unit_column ? parse_unit(cells[*plan.unit_column].text) : std::nullopt;
  Picoseconds difference = 0;
  std::string buffer;
  for (const std::size_t index : {start, end}) {
    const Cell cell = plan.numbers.kept(cells[index], buffer);
    if (cell.kind != cells[index].kind) return BadCell{index, NumberStyle::ambiguous};
    // Tools leave the end of what never ended at 0.
    if (has_failed && index == end && cell.as_number() == Number::integer(0)) return std::nullopt;
    const std::optional<Unit> unit = plan.columns[index].unit;
    const auto reading = clock_reading(cell, unit ? unit : own_unit, plan.dates);
    if (!reading)
      return BadCell{index,
                     cell.as_number() && !unit ? NumberStyle::no_unit : "is not a date or a time"};
    difference = *reading - difference;
  }
  if (difference < 0) return BadCell{end, "lies before its start"};
  time = in_microseconds(difference);
  return std::nullopt;
}

std::optional<BadCell> add_up(const Plan& plan, std::span<const Cell> cells,
                              std::optional<Number>& time) {
  for (const std::size_t index : plan.addend_columns) {
    const Column& column = plan.columns[index];
    const auto [part, problem] = plan.numbers.time(column.field, cells[index], column.unit);
    if (!problem.empty()) return BadCell{index, problem};
    if (!part) time.reset();
    if (!part || !time) continue;
    const std::optional<Picoseconds> sum = to_picoseconds(*time);
    const std::optional<Picoseconds> more = to_picoseconds(*part);
    if (!sum || !more || *more < 0) return BadCell{index, "is negative or too large"};
    time = in_microseconds(*sum + *more);
  }
  return std::nullopt;
}

// Whole picoseconds are mostly exact as a double, so that the quotient is rounded only once.
Number quotient(Number total, double iterations) {
  const std::optional<Picoseconds> exact = to_picoseconds(total);
  const bool is_exact = exact && in_microseconds(*exact) == total;
  return Number::narrowest(is_exact ? static_cast<double>(*exact) / (iterations * 1e6)
                                    : total.as_real() / iterations);
}

}  // namespace

std::optional<BadCell> derive_time(const Plan& plan, std::span<const Cell> cells, bool has_failed,
                                   std::optional<Number>& time) {
  if (!plan.wall_column) return std::nullopt;
  const std::optional<BadCell> bad =
      plan.start_column
          ? take_difference(plan, cells, *plan.start_column, *plan.wall_column, has_failed, time)
          : add_up(plan, cells, time);
  if (bad || !time || !plan.per_column) return bad;
  const auto [iterations, problem] = plan.numbers.number(cells[*plan.per_column]);
  if (!problem.empty()) return BadCell{*plan.per_column, problem};
  const double divisor = iterations.value_or(Number()).as_real();
  if (divisor > 0 && std::isfinite(time->as_real() / divisor)) {
    time = quotient(*time, divisor);
  } else if (has_failed) {
    time.reset();
  } else {
    return BadCell{*plan.per_column, "is not a number above 0"};
  }
  return std::nullopt;
}

}  // namespace latdb
