#pragma once

// What a query fetches of each sample, and how its answer becomes Columns.

#include <list>

#include "src/transfer/cluster/protocol/sample_row.hpp"

namespace latdb::cluster {

struct Cells {
  bool operator==(const Cells&) const = default;

  // `known` are the fields of the source, and must last as long as this.
  Cells(const ColumnChoice& choice, std::span<const PushedField> known);
  // For one that a source with very many fields may not have noted.
  void add_field(const std::string& name);

  // The position, `failed` and `exact`, and then each cell.
  std::vector<std::string> in_sql() const;

  ColumnChoice::NumberSet numbers;
  bool has_text;  // All of `extra`, in the place of any fields.
  std::vector<std::pair<std::string, const PushedField*>> fields;  // With their codes, if any.
};

using UseSamples = std::function<void(std::uint32_t part, Columns)>;

// The samples of one answer. A sample's id is its position.
class SampleDecoder {
 public:
  explicit SampleDecoder(const Cells& cells) : cells_(cells), texts_(cells.fields.size()) {}

  // Reads a sample: its part, and then what Cells::in_sql() lists.
  void read(RowDecoder& row);
  void set(std::size_t column, double value) { reals_[column] = value; }
  std::uint32_t part() const { return part_; }
  void move_to(std::uint32_t part);
  // Adds the sample as it now stands, for so many equal ones.
  void add(std::int64_t copies);

  // Part by part, in the order in which they were added.
  void pass_on(const UseSamples& use);
  void forget();

 private:
  struct Batches {
    std::list<Columns> all;
    // Of the last: for each field its column, and the entry of its latest text.
    std::vector<FieldColumn*> columns;
    std::vector<FieldColumn::Entry> entries;
  };

  const Cells& cells_;
  std::map<std::uint32_t, Batches> by_part_;
  std::uint32_t part_ = 0;
  Batches* batches_ = nullptr;  // Those of the sample's part.
  bool has_entries_ = false;    // They are those of its texts.
  std::int64_t position_ = 0;
  bool has_failed_ = false;
  std::string exact_;
  std::array<double, real_columns> reals_{};
  std::string extra_;
  std::vector<std::string> texts_;  // Of the fields. Empty if it lacks one.
};

}  // namespace latdb::cluster
