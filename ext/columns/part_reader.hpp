#pragma once

#include <cmath>

#include "ext/columns/block.hpp"
#include "ext/columns/tables.hpp"

namespace latdb {

// The samples of a part whose ids lie in a range: those of one block, or rows that no block covers.
struct Portion {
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

// Reads the samples of parts, from blocks or from rows, in a database of any format version.
class PartReader {
 public:
  explicit PartReader(Tables& tables);

  // All of the part, in order. Those of rows may be empty.
  std::vector<Portion> every_portion(std::int64_t part);
  // Likewise, but without those of rows if the cached counts leave no sample for them.
  std::vector<Portion> portions(std::int64_t part);
  // Some of its first samples.
  Portion opening(std::int64_t part);
  TimeRange time_range(std::int64_t part);

  StoredBlock stored_block(const Portion& portion);
  // Passes on the samples, a block's worth at a time: from the block if there is one, unless rows
  // have the text that is wanted. Throws if a row holds text in place of a number.
  void read(const Portion& portion, const ColumnChoice& choice,
            const std::function<void(Columns)>& use);
  // The same, but leaves the work that needs no database to `decode`, which any thread may call
  // once.
  using Decode = std::function<Columns()>;
  void fetch(const Portion& portion, const ColumnChoice& choice,
             const std::function<void(Decode decode, std::int64_t samples)>& use);
  // As read(), from the rows alone, and without cutting out fields.
  void read_rows(const Portion& portion, const std::function<void(Columns)>& use,
                 const ColumnChoice& choice = ColumnChoice::whole_rows());

 private:
  Tables& tables_;
  bool has_blocks_ = false;
  bool has_whole_caches_ = false;  // Those of format 2 leave out some of `extra`.
};

}  // namespace latdb
