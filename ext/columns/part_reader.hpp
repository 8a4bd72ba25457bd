#pragma once

#include <bitset>
#include <cmath>
#include <unordered_map>

#include "ext/columns/block.hpp"
#include "ext/columns/tables.hpp"

namespace latdb {

// The samples of a part whose ids lie in a range: those of one block, or rows that no block covers.
struct Stretch {
  std::int64_t part;
  std::int64_t first_id;
  std::int64_t last_id;
  std::int64_t block_id = 0;  // 0 for rows.
  StoredBlock block{};        // All but its `ids` and `data`.

  bool is_block() const { return block_id != 0; }
  bool is_packed() const { return is_block() && block.use == BlockUse::packed; }
};

// Of some samples' ts. Without any, `first` is above `last`.
struct TimeRange {
  void add(const TimeRange& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
  void add(const Numbers& ts) {
    for (std::size_t row = 0; row < ts.kinds.size(); ++row) {
      if (ts.has(row)) add(TimeRange{ts.at(row).as_real(), ts.at(row).as_real()});
    }
  }

  double first = HUGE_VAL;
  double last = -HUGE_VAL;
};

// Which columns of rows to read: a bit for each SampleColumn, and then one for `extra`.
using RowColumns = std::bitset<sample_column_names.size() + 1>;
constexpr RowColumns all_row_columns{UINT8_MAX};
constexpr std::size_t extra_row_column = sample_column_names.size();

// Reads the samples of parts, from blocks or from rows, in a database of any format version.
class PartReader {
 public:
  explicit PartReader(Tables& tables);

  // All of the part, in order. Those of rows may be empty.
  std::vector<Stretch> every_stretch(std::int64_t part);
  // Likewise, but without those of rows if the cached counts leave no sample for them.
  std::vector<Stretch> stretches(std::int64_t part);
  // Some of its first samples.
  Stretch opening(std::int64_t part);
  TimeRange time_range(std::int64_t part);

  StoredBlock stored_block(const Stretch& stretch);
  // Passes on the rows, a block's worth at a time. Throws if one holds text in place of a number.
  void read_rows(const Stretch& stretch, const std::function<void(Samples)>& use,
                 RowColumns columns = all_row_columns);
  // The block if it holds the fields, and else the rows.
  void read(const Stretch& stretch, const FieldFilter& is_wanted,
            const std::function<void(Block)>& use, RowColumns columns = all_row_columns);

 private:
  Tables& tables_;
  bool has_blocks_ = false;
  std::unordered_map<RowColumns, std::string> row_queries_;
};

}  // namespace latdb
