#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ext/stats/numbers/key_buffer.hpp"
#include "src/read/sink.hpp"

namespace latdb {

// Samples on their way from the reading thread to the writing one. Each is a row of words: a head,
// and one for each of a fixed set of columns. Never stored.
class SampleRows {
 public:
  using Word = std::int64_t;

  enum Column : std::uint8_t {
    wall_us,
    kernel_us,
    sample_id,
    ts,
    mem_read,
    mem_write,
    failed,
    extra,
    count  // Absent where it is 1. It is no column of the table.
  };
  static constexpr std::array<std::string_view, 8> column_names{
      "wall_us", "kernel_us", "sample_id", "ts", "mem_read", "mem_write", "failed", "extra"};
  // A bit for each Column.
  using ColumnSet = unsigned;
  static constexpr ColumnSet all_columns = 0x1ff;

  // A head holds the series in its upper half, and two flags for each column in its lower.
  static SeriesId series_of(const Word* row) { return static_cast<SeriesId>(*row >> 32); }
  static bool has(const Word* row, Column column) { return (*row >> column & 1) != 0; }
  static bool is_real(const Word* row, Column column) { return (*row >> (column + 16) & 1) != 0; }

  SampleRows() : SampleRows(0) {}
  explicit SampleRows(ColumnSet columns);

  // Adds the `wanted` columns of `sample`, and returns none. If there is no place for some of them,
  // adds nothing and returns those.
  [[gnu::always_inline]] ColumnSet add(SeriesId series, const Sample& sample, ColumnSet wanted) {
    // The word after the row takes whatever has no place.
    if (used_ + width_ >= words_.size()) reserve(2 * bytes() + 4096);
    Word* const row = &words_[used_];
    unsigned flags = 0;
    const auto put = [&](Column column, Number number) {
      row[places_[column]] = number.bits();
      flags |= (number.is_integer() ? 0x00001U : 0x10001U) << column;
    };
    if (sample.wall_us) put(wall_us, *sample.wall_us);
    if (sample.kernel_us) put(kernel_us, *sample.kernel_us);
    if (sample.sample_id) put(sample_id, Number::integer(*sample.sample_id));
    if (sample.ts) put(ts, Number::narrowest(*sample.ts));
    if (sample.mem_read) put(mem_read, *sample.mem_read);
    if (sample.mem_write) put(mem_write, *sample.mem_write);
    if (sample.failed) put(failed, Number::integer(1));
    if (!sample.extra.empty()) {
      put(extra, Number::integer(std::ssize(texts_) << 32 | std::ssize(sample.extra)));
    }
    if (sample.count != 1) put(count, Number::integer(sample.count));
    if (const ColumnSet missing = flags & wanted & ~columns_) return missing;
    *row = Word{series} << 32 | flags;
    used_ += width_;
    if (has(row, extra) && holds(extra)) texts_ += sample.extra;
    return 0;
  }
  // Makes room for about `bytes` in all.
  void reserve(std::size_t bytes);
  // Moves the rows into new ones. `places` holds, for each series, how many rows are to go before
  // its first, and is counted up.
  SampleRows take_grouped(std::span<std::uint32_t> places);

  ColumnSet columns() const { return columns_; }
  bool holds(Column column) const { return (columns_ >> column & 1) != 0; }
  std::size_t bytes() const { return used_ * sizeof(Word) + texts_.size(); }

  // The rows lie `width()` words apart.
  const Word* begin() const { return words_.begin(); }
  const Word* end() const { return words_.begin() + used_; }
  std::size_t width() const { return width_; }

  // Which word of a row has a column that they hold.
  std::size_t place_of(Column column) const { return places_[column]; }
  std::int64_t count_of(const Word* row) const { return has(row, count) ? row[places_[count]] : 1; }
  // These are for a column that the row has.
  Number number(const Word* row, Column column) const {
    const Word bits = row[places_[column]];
    return is_real(row, column) ? Number::real(std::bit_cast<double>(bits)) : Number::integer(bits);
  }
  std::string_view extra_text(const Word* row) const {
    const auto range = static_cast<std::uint64_t>(row[places_[extra]]);
    return {texts_.data() + (range >> 32), range & UINT32_MAX};
  }

 private:
  ColumnSet columns_;
  std::size_t width_ = 1;
  std::array<std::size_t, count + 1> places_{};
  stats::KeyBuffer words_;
  std::size_t used_ = 0;
  std::string texts_;
};

}  // namespace latdb
