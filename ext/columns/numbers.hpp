#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ext/base/text.hpp"

namespace latdb {

// Some of a column's rows, by their places in it.
using RowList = std::span<const std::uint32_t>;

// For a loop that is at `rows[i]`. One series' rows lie too far apart for the processor to foresee.
inline void fetch_ahead(const std::int64_t* values, RowList rows, std::size_t i) {
  constexpr std::size_t distance = 64;
  if (i + distance < rows.size()) __builtin_prefetch(values + rows[i + distance]);
}

// A column of numbers and NULLs. One without a number may be empty, and so take no memory.
struct Numbers {
  using Kind = std::uint8_t;
  static constexpr Kind null = 0;
  static constexpr Kind integer = 1;
  static constexpr Kind real = 2;

  bool has(std::size_t row) const { return row < kinds.size() && kinds[row] != null; }
  // For a row that has one.
  Number at(std::size_t row) const {
    return kinds[row] == real ? Number::real(std::bit_cast<double>(bits[row]))
                              : Number::integer(bits[row]);
  }
  std::optional<Number> find(std::size_t row) const {
    return has(row) ? std::optional(at(row)) : std::nullopt;
  }

  bool operator==(const Numbers&) const = default;
  bool empty() const { return kinds.empty(); }
  void resize(std::size_t size) {
    kinds.resize(size);
    bits.resize(size);
  }
  // For a row before the end.
  void set(std::size_t row, Number value) {
    kinds[row] = value.is_integer() ? integer : real;
    bits[row] = value.bits();
  }
  // For a row at or after the end. Those in between are NULL.
  void extend_to(std::size_t row, Number value) {
    if (kinds.size() != row) resize(row);
    kinds.push_back(value.is_integer() ? integer : real);
    bits.push_back(value.bits());
  }
  // Likewise for the `rows` of `other`, which is not empty.
  void extend_to(std::size_t row, const Numbers& other, RowList rows) {
    resize(row + rows.size());
    Kind* kind = kinds.data() + row;
    std::int64_t* value = bits.data() + row;
    const Kind* const other_kinds = other.kinds.data();
    const std::int64_t* const other_bits = other.bits.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      fetch_ahead(other_bits, rows, i);
      kind[i] = other_kinds[rows[i]];
      value[i] = other_bits[rows[i]];
    }
  }

  Numbers at_rows(RowList rows) const {
    Numbers chosen;
    empty() ? chosen.resize(rows.size()) : chosen.extend_to(0, *this, rows);
    return chosen;
  }

  std::vector<Kind> kinds;
  std::vector<std::int64_t> bits;
};

}  // namespace latdb
