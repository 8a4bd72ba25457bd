#pragma once

#include <optional>
#include <span>

#include "src/formats/layout.hpp"

namespace latdb {

inline std::optional<std::int64_t> whole_number(std::string_view text) {
  return parse_digits(text);
}

// A number that is whole and not negative, as nearly every cell of a large file is.
inline std::optional<std::int64_t> whole_number(const Cell& cell) {
  if (cell.kind != Cell::Kind::number) return parse_digits(cell.text);
  if (!cell.number.is_integer() || cell.number.as_integer() < 0) return std::nullopt;
  return cell.number.as_integer();
}

// Sets `time` if `cell` is a whole number of micro- or nanoseconds.
template <typename AnyCell>
[[gnu::always_inline]] inline bool read_whole_time(const AnyCell& cell, std::optional<Unit> unit,
                                                   std::optional<Number>& time) {
  // Below this the quotient is correctly rounded, and whole only if it truly is.
  constexpr std::int64_t most_exact_ns = std::int64_t{1} << 50;
  const std::optional<std::int64_t> whole = whole_number(cell);
  if (whole && unit == Unit::us) {
    time = Number::integer(*whole);
  } else if (whole && unit == Unit::ns && *whole < most_exact_ns) {
    time = Number::narrowest(static_cast<double>(*whole) / 1000);
  } else {
    return false;
  }
  return true;
}

// RecordMapper's shortcut for the records that very large files are made of: a time, and perhaps a
// kernel time, a seq_len, a sample id and a name, with nothing else and every number whole.
class PlainRecords {
 public:
  // Empty if records of that layout are never plain.
  static std::optional<PlainRecords> of(const Layout& layout, const ReadOptions& options);

  // Adds the record, or returns false if it is not plain.
  bool add(std::span<const std::string_view> cells, Sink& sink);
  bool add(std::span<const Cell> cells, Sink& sink);

 private:
  template <typename AnyCell>
  bool add_any(std::span<const AnyCell> cells, Sink& sink);

  std::size_t wall_ = 0;
  std::optional<std::size_t> kernel_;
  std::optional<std::size_t> seq_len_;
  std::optional<std::size_t> sample_id_;
  std::optional<std::size_t> name_;
  std::optional<Unit> wall_unit_;
  std::optional<Unit> kernel_unit_;
  Sample sample_;
  SeriesKey key_;
};

}  // namespace latdb
