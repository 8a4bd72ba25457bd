#pragma once

// The one form of many samples, from a reader to a block, a distribution or rows, and back.

#include <array>
#include <bitset>
#include <functional>
#include <map>

#include "ext/columns/field_column.hpp"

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

// By the names that leaf_names() gives.
using FieldColumns = std::map<std::string, FieldColumn, std::less<>>;
using FieldFilter = std::function<bool(const std::string& name)>;

// A batch of samples, column by column. Each column is empty or has every row, except that one
// which is being filled may be short until pad().
struct Columns {
  // A block this long is decoded within the processor's cache, and spans little of a run's time.
  static constexpr std::size_t block_rows = 16'384;
  static constexpr std::size_t block_text_bytes = std::size_t{8} << 20;

  std::size_t size() const { return row_count; }
  std::int64_t count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
  // The samples that all the rows stand for.
  std::int64_t total() const;
  const Numbers& operator[](SampleColumn column) const {
    return numbers[static_cast<std::size_t>(column)];
  }
  Numbers& operator[](SampleColumn column) { return numbers[static_cast<std::size_t>(column)]; }
  bool is_before(std::size_t row, double time) const {
    const std::optional<Number> ts = (*this)[SampleColumn::ts].find(row);
    return ts && ts->as_real() < time;
  }

  // These two are for a batch whose `extra` is text. The second is as Workers weigh a task.
  bool fills_block() const { return size() >= block_rows || extra.bytes() >= block_text_bytes; }
  std::size_t weight() const { return size() + extra.bytes() / 200; }

  void append(const Columns& other, RowList rows);
  void pad();
  // Keeps the memory of the columns that were in use.
  void clear();
  Columns at_rows(RowList rows) const;
  // The rows for which `keeps(row)` holds, which is asked of each in turn.
  Columns filtered(const std::function<bool(std::size_t row)>& keeps) const;

  std::size_t row_count = 0;
  std::vector<std::int64_t> ids{};                            // Ascending, once they are stored.
  std::array<Numbers, sample_column_names.size()> numbers{};  // By SampleColumn.
  // Of a histogram: each row stands for so many equal samples, with its id and those that follow.
  std::vector<std::int64_t> counts{};

  // A row's `extra` is its text if that is not empty, or else its layout filled in from the fields,
  // or else NULL. ext/columns/extra.hpp turns each form into the other.
  Texts extra{};
  FieldColumn layouts{};  // Tokens, as cut_out_leaves() gives them.
  FieldColumns fields{};
};

// Which columns to read from a block or from rows. The ids and counts always come.
struct ColumnChoice {
  using NumberSet = std::bitset<sample_column_names.size()>;  // By SampleColumn.

  static ColumnChoice of(std::initializer_list<SampleColumn> columns) {
    ColumnChoice choice;
    for (const SampleColumn column : columns) choice.add(column);
    return choice;
  }
  // All that a row of latdb_sample has.
  static ColumnChoice whole_rows() { return {NumberSet().set(), {}, true}; }
  void add(SampleColumn column) { numbers.set(static_cast<std::size_t>(column)); }

  NumberSet numbers{};
  FieldFilter fields{};   // It is asked about every name that there is.
  bool has_text = false;  // That of `extra`.
};

// The numbers from `first` up to `end`.
std::vector<std::uint32_t> consecutive_rows(std::size_t first, std::size_t end);

// Whether they are the same samples, in whichever form. They need their `extra` as text.
bool are_same_samples(const Columns& one, const Columns& other);

// Passes on `samples` with a row for each, a block's worth at a time.
void spell_out(const Columns& samples, const std::function<void(const Columns&)>& use);

}  // namespace latdb
