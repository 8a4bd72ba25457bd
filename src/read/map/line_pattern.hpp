#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "src/read/map/sample_builder.hpp"

namespace latdb {

// How a format sets its values apart from the text around them.
struct LineSyntax {
  enum class Kind : std::uint8_t { table, json, words };
  Kind kind;
  char delimiter = no_delimiter;
};

// The shortcut through very large files. A program writes nearly every line as it wrote the one
// before, apart from the values:
//
//   {"op":"decode","status":200,"wall_us":1204.5}
//
// So this learns the text between the values from one line that was read the long way, and then
// only compares it. It takes a line only if the format's reader would find the same cells in it,
// and they mean what SampleBuilder makes of them. Any other line is left to the reader.
class LinePattern {
 public:
  struct Taken {
    std::int64_t lines = 0;
    std::size_t bytes = 0;
    bool ended_in_value = false;  // The last line's last cell is not empty.
  };

  // `places` are the parts of `line` that hold the `cells`, but for those of the plan's fixed
  // columns, which must outlast the pattern. Empty if the line is too unusual.
  static std::optional<LinePattern> learn(const std::shared_ptr<const Plan>& plan,
                                          LineSyntax syntax, std::string_view line,
                                          std::span<const std::string_view> places,
                                          std::span<const Cell> cells,
                                          const SampleBuilder& builder);

  const std::shared_ptr<const Plan>& plan() const { return plan_; }

  // Stores the whole lines that `text` starts with, up to the first that does not fit. They follow
  // the file's line `line`. `text` must be followed by Input::padding zeros.
  Taken add(std::string_view text, std::int64_t line, SampleBuilder& builder);

 private:
  // Up to eight bytes of the fixed text.
  struct Piece {
    std::uint64_t bytes = 0;
    std::uint64_t mask = 0;
    std::size_t size = 0;
  };
  enum class Token : std::uint8_t { cell, word, json_string, json_scalar };
  // A value, and the fixed text after it.
  struct Slot {
    Token token = Token::word;
    char stop = '"';  // Ends a cell or a string, as a quote and a control character do.
    // Where a plain number goes without a cell being made of it. Use::extra if none does.
    Use direct_use = Use::extra;
    Unit unit = Unit::us;
    bool takes_point = false;
    bool needs_digit = false;
    bool opens_row = false;
    bool is_name = false;  // And nothing else, as it stands.
    bool is_needed = false;
    std::vector<Piece> after;
  };

  struct Fit {
    bool fits = false;
    bool ends_in_value = false;
    std::size_t unread = 0;
  };

  static Slot slot_for(LineSyntax syntax, const Cell& cell, bool is_quoted);
  static std::vector<Piece> pieces_of(std::string_view text);
  static bool skip(const std::vector<Piece>& pieces, const char*& at);
  static bool take_directly(const Slot& slot, const char*& at, SampleBuilder& builder);
  static bool take_cell(const Slot& slot, const char*& at, Cell& cell);
  Fit take_line(const char*& at, SampleBuilder& builder);
  bool read_cells(std::size_t count, SampleBuilder& builder) const;

  std::shared_ptr<const Plan> plan_;
  std::vector<Piece> opening_;
  std::vector<Slot> slots_;
  std::vector<Cell> cells_;
  // Starts with the line's cells that the builder has yet to see.
  std::vector<std::size_t> unread_;
};

}  // namespace latdb
