#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/read/map/record_mapper.hpp"

namespace latdb {

// Passes a table's rows to a mapper, but for the totals, means and the like that close it. Such a
// word may also be the name of an operation, so its row is held until what follows tells which.
class TotalRowFilter {
 public:
  TotalRowFilter(Reading& reading, RecordMapper& mapper) : reading_(reading), mapper_(mapper) {}

  // Ends the table before, if any.
  void start_table(std::span<const std::string> names);
  // Returns whether the row went to the mapper, so that none is held.
  bool add(std::span<const std::string_view> cells, Position position);
  void end_table();

  // Whether the cells of `column` go into their series' name or labels.
  bool names_series(std::size_t column) const { return columns_[column].names_series; }

  // Whether the row's first text is a word such as "Total" or "Average".
  static bool has_caption(std::span<const std::string_view> cells);

 private:
  struct HeldRow {
    std::vector<std::string> cells;
    Position position;
  };

  struct Column {
    std::string name;
    bool names_series;
    bool is_chosen;  // By --name-field or --label.
  };
  struct Caption {
    std::size_t column;
    std::size_t word;  // In the list of captions.
  };

  template <typename Cells>
  std::optional<Caption> caption_of(const Cells& cells) const;
  template <typename Cells>
  bool is_complete(const Cells& cells) const;
  template <typename Cells>
  void leave_out(const Cells& cells, Position position);
  void pass(std::span<const std::string_view> cells, Position position);
  void release_held();
  bool is_plainly_total(const HeldRow& row) const;

  Reading& reading_;
  RecordMapper& mapper_;
  std::vector<Column> columns_;
  std::vector<std::string> first_record_;
  std::vector<HeldRow> held_;
  std::uint32_t captions_in_data_ = 0;  // A bit for each word that has turned out to be a name.
};

}  // namespace latdb
