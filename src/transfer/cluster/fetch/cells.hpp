#pragma once

// What a query fetches of each sample, and how its answer becomes Columns.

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

// The samples of one answer. A sample's id is its position.
class SampleDecoder {
 public:
  explicit SampleDecoder(const Cells& cells) : cells_(cells), texts_(cells.fields.size()) {}

  // Reads the part, and then what Cells::in_sql() lists.
  void read(RowDecoder& row);
  // Reads just the cell that has that place in the list.
  void read_cell(RowDecoder& row, std::size_t place);
  // Adds the sample as it now stands, for so many equal ones.
  void add(std::int64_t copies);

  using Batch = std::pair<std::uint32_t, Columns>;  // With its part.
  std::vector<Batch> take_batches();

 private:
  void read_field(RowDecoder& row, std::size_t field);

  const Cells& cells_;
  std::uint32_t part_ = 0;
  std::int64_t position_ = 0;
  bool has_failed_ = false;
  std::string exact_;
  std::array<double, real_columns> reals_{};
  std::string extra_;
  std::vector<std::string> texts_;           // Of the fields. Empty if it lacks one.
  std::vector<FieldColumn*> field_columns_;  // In the last batch.
  std::vector<Batch> batches_;
};

}  // namespace latdb::cluster
