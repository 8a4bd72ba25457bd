#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/read/input/line_reader.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// Passes on a table's rows, but for the totals, means and the like that close it. Such a
// word may also be the name of an operation, so its row is held until what follows tells which.
class TotalRowFilter {
 public:
  using RowUser = std::function<void(std::span<const std::string_view>, Position)>;

  // `options` say which columns name the series.
  TotalRowFilter(Reading& reading, const ReadOptions& options, RowUser use)
      : reading_(reading), options_(options), use_(std::move(use)) {}

  // Ends the table before, if any.
  void start_table(std::span<const std::string> names);
  // Returns whether rows without a caption could now go past it and change nothing.
  bool add(std::span<const std::string_view> cells, Position position);
  void end_table();

  // Whether the cells of `column` go into their series' name or labels.
  bool names_series(std::size_t column) const { return columns_[column].names_series; }

  // Whether the row's first text is a word such as "Total" or "Average".
  static bool has_caption(std::span<const std::string_view> cells);
  // Whether a row that starts with `text` could be taken for a total anywhere.
  static bool may_be_caption(std::string_view text);

 private:
  struct HeldRow {
    std::vector<std::string> cells;
    Position position;
  };

  struct Column {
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
  const ReadOptions& options_;
  RowUser use_;
  std::vector<Column> columns_;
  std::vector<std::string> first_record_;
  std::vector<HeldRow> held_;
  bool has_only_captions_ = false;
  std::uint32_t captions_in_data_ = 0;  // A bit for each word that has turned out to be a name.
};

}  // namespace latdb
