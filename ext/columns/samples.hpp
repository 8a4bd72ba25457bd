#pragma once

// Consecutive samples of one part, column by column: what a block is made from, and unpacks to.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ext/base/text.hpp"

namespace latdb {

// The columns of latdb_sample that hold numbers. In `failed`, NULL stands for 0.
enum class SampleColumn : std::uint8_t {
  wall_us,
  kernel_us,
  sample_id,
  ts,
  mem_read,
  mem_write,
  failed
};
constexpr std::array<std::string_view, 7> sample_column_names{
    "wall_us", "kernel_us", "sample_id", "ts", "mem_read", "mem_write", "failed"};

// Numbers and NULLs. A column without a number may be empty, and so take no memory.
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

  Numbers at_rows(std::span<const std::uint32_t> rows) const {
    Numbers chosen;
    chosen.resize(rows.size());
    Kind* kind = chosen.kinds.data();
    std::int64_t* value = chosen.bits.data();
    const Kind* const own_kinds = kinds.data();
    const std::int64_t* const own_bits = bits.data();
    for (const std::uint32_t row : rows.first(empty() ? 0 : rows.size())) {
      *kind++ = own_kinds[row];
      *value++ = own_bits[row];
    }
    return chosen;
  }

  std::vector<Kind> kinds;
  std::vector<std::int64_t> bits;
};

class Texts {
 public:
  bool operator==(const Texts&) const = default;
  std::size_t size() const { return ends_.size(); }
  std::size_t bytes() const { return bytes_.size(); }
  // Empty past the end.
  std::string_view operator[](std::size_t index) const {
    if (index >= ends_.size()) return {};
    const std::size_t start = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + start, ends_[index] - start};
  }

  void push(std::string_view text) { ends_.push_back((bytes_ += text).size()); }
  // Adds empty texts until there are `size`.
  void pad_to(std::size_t size) { ends_.resize(size, bytes_.size()); }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

struct Samples {
  // A block this long is decoded within the processor's cache, and spans little of a run's time.
  static constexpr std::size_t full_size = 16'384;
  static constexpr std::size_t full_text_bytes = std::size_t{8} << 20;

  bool operator==(const Samples&) const = default;
  std::size_t size() const { return ids.size(); }
  std::int64_t count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
  // As Workers weigh a task.
  std::size_t weight() const { return size() + extra.bytes() / 200; }
  bool is_full() const { return size() >= full_size || extra.bytes() >= full_text_bytes; }
  // Adds a row of `other`, without its count.
  void append(const Samples& other, std::size_t row) {
    for (std::size_t column = 0; column < numbers.size(); ++column) {
      const std::optional<Number> value = other.numbers[column].find(row);
      if (value || !numbers[column].empty()) numbers[column].resize(size() + 1);
      if (value) numbers[column].set(size(), *value);
    }
    extra.push(other.extra[row]);
    ids.push_back(other.ids[row]);
  }
  // The rows for which `keeps(row)` holds, which is asked of each in turn.
  Samples filtered(const auto& keeps) const {
    Samples kept;
    for (std::size_t row = 0; row < size(); ++row) {
      if (!keeps(row)) continue;
      kept.append(*this, row);
      if (!counts.empty()) kept.counts.push_back(counts[row]);
    }
    return kept;
  }
  bool is_before(std::size_t row, double time) const {
    const std::optional<Number> ts = (*this)[SampleColumn::ts].find(row);
    return ts && ts->as_real() < time;
  }
  const Numbers& operator[](SampleColumn column) const {
    return numbers[static_cast<std::size_t>(column)];
  }

  std::vector<std::int64_t> ids;                              // Ascending.
  std::array<Numbers, sample_column_names.size()> numbers{};  // By SampleColumn.
  Texts extra;                                                // Empty for NULL.
  // Only in a packed block of a histogram: each row stands for so many equal samples, which have
  // its id and those that follow.
  std::vector<std::int64_t> counts{};
};

}  // namespace latdb
