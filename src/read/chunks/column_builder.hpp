#pragma once

#include <map>

#include "ext/columns/pair_numbering.hpp"
#include "src/read/chunks/parsed_chunk.hpp"
#include "src/read/chunks/raw_cell.hpp"

namespace latdb {

// Turns the cells of records that have one plan into a chunk's samples, with a short loop for each
// column. Those loops take only the usual cells. A record with any other goes whole through a
// SampleBuilder, which also gives each new Meaning, so the rules of reading stand only there.
class ColumnBuilder {
 public:
  // So many records' cells stay in the processor's cache.
  static constexpr std::size_t capacity = 256;
  // From a record's cell to its next. A power of two would crowd them into one set of that cache.
  static constexpr std::size_t stride = capacity + 4;

  // Whether the plan makes just one sample of a record, whatever came before it.
  static bool can_follow(const Plan& plan);

  ColumnBuilder(std::shared_ptr<const Plan> plan, const ReadOptions& options,
                SampleBuilder& builder, ParsedChunk& chunk);

  const Plan& plan() const { return *plan_; }
  // Where to put the next record's cells, `stride` apart. Those of --set are there already.
  RawCell* next_cells() { return &cells_[plan_->fixed_columns * stride + size_]; }
  // The wrappers' cells stand just before those.
  void set_envelope(std::span<const std::string_view> fields) {
    RawCell* cell = next_cells() - fields.size() * stride;
    for (const std::string_view field : fields)
      *std::exchange(cell, cell + stride) = {field.empty() ? "" : field.data(),
                                             static_cast<std::uint32_t>(field.size()),
                                             Cell::Kind::string};
  }
  // Takes those, for the chunk's last record.
  void add(Outcome outcome) {
    rows_[size_] = static_cast<std::uint32_t>(chunk_.records.size() - 1);
    outcomes_[size_] = outcome;
    if (++size_ == capacity) build();
  }
  void end_chunk();
  // Must follow when the chunk's meanings are replaced.
  void forget_meanings();
  // Whether that would free much memory.
  bool remembers_much() const;

 private:
  // A column that goes into the record's meaning.
  struct Decider {
    std::size_t column;
    TextNumbering texts{};
    PairNumbering combinations{};  // Of its text with those of the deciders before it.
  };
  // A column that goes to `extra`.
  struct Keeper {
    std::size_t column;
    FieldColumn* field = nullptr;
    // What each text of this chunk has become.
    TextNumbering texts{};
    std::vector<std::pair<Cell::Kind, std::optional<FieldColumn::Entry>>> entries{};
  };

  bool assign_loops();
  bool find_fields();
  std::string layout_of(std::uint64_t present) const;

  std::span<RawCell> cells_of(std::size_t column) { return {&cells_[column * stride], size_}; }
  bool read_plain(const RawCell& cell, PlainDecimal& number) const;
  void build();
  void blank_missing();
  void read_numbers(std::size_t column, SampleColumn target);
  void find_meanings();
  void keep(Keeper& keeper, std::uint64_t bit);
  std::optional<FieldColumn::Entry> entry_for(const Keeper& keeper, const RawCell& cell);
  std::optional<FieldColumn::Entry> time_entry_for(const Keeper& keeper, const RawCell& cell);
  void set_layouts();
  Meanings::Index build_whole(std::size_t record);
  void take_whole(std::size_t record);

  std::shared_ptr<const Plan> plan_;
  const ReadOptions& options_;
  SampleBuilder& builder_;
  ParsedChunk& chunk_;
  bool takes_points_;  // In a cell of text.
  bool has_loops_ = false;
  std::vector<std::pair<std::size_t, SampleColumn>> number_columns_;
  std::vector<std::size_t> metric_columns_;
  std::optional<std::size_t> styled_name_column_;  // Its name need not say all that it does.
  std::vector<Decider> deciders_;
  std::vector<Meanings::Index> meanings_;  // By combination, and `none` until one is known.
  std::vector<Keeper> keepers_;
  std::map<std::uint64_t, FieldColumn::Entry> layouts_;  // Of this chunk, by the keepers present.
  std::vector<std::string> fixed_texts_;

  // Of the records that wait.
  std::size_t size_ = 0;
  std::vector<RawCell> cells_;  // Column after column.
  std::array<std::uint32_t, capacity> rows_{};
  std::array<Outcome, capacity> outcomes_{};
  std::array<bool, capacity> is_unusual_{};
  std::array<bool, capacity> is_named_in_full_{};
  std::array<std::uint64_t, capacity> present_{};  // A bit for each keeper that has a value.

  std::vector<Cell> whole_cells_;
  std::string buffer_;
};

}  // namespace latdb
