#pragma once

#include <optional>
#include <span>

#include "src/read/chunks/raw_cell.hpp"
#include "src/read/chunks/record_scanner.hpp"

namespace latdb {

// A quicker way to a line's cells than its format's scanner. A program writes nearly every line as
// it wrote the one before, apart from the values:
//
//   {"op":"decode","status":200,"wall_us":1204.5}
//
// So this learns the text between the values from one line that was scanned, and then only compares
// it. It takes a line only if the scanner would find the same cells in it.
class LinePattern {
 public:
  // `places` are the parts of `line` that hold the `cells`, of which the one at `time_cell` is the
  // latency. Empty if the line is too unusual.
  static std::optional<LinePattern> learn(LineSyntax syntax, std::string_view line,
                                          std::span<const std::string_view> places,
                                          std::span<const Cell> cells, std::size_t time_cell);

  // Returns the start of the next line, or null if the one `at` does not fit. It puts each cell
  // `stride` after the one before. Eight bytes after the line's end must be readable.
  const char* split(const char* at, RawCell* cells, std::size_t stride) const;

 private:
  // Up to eight bytes of the fixed text.
  struct FixedWord {
    std::uint64_t bytes = 0;
    std::uint64_t mask = 0;
    std::size_t size = 0;
  };
  enum class Token : std::uint8_t { cell, word, json_string, json_scalar };
  // A value, and the fixed text after it.
  struct Slot {
    Token token = Token::word;
    char stop = '"';  // Ends a cell or a string, as a quote and a control character do.
    bool needs_digit = false;
    bool opens_row = false;
    FixedWord after{};
    std::vector<FixedWord> further{};
  };

  static Slot slot_for(LineSyntax syntax, const Cell& cell, bool is_quoted);
  static std::vector<FixedWord> words_of(std::string_view text);
  static bool skip(const FixedWord& word, const char*& at);
  static bool take_cell(const Slot& slot, const char*& at, RawCell& cell);
  static bool take_unusual_text(const Slot& slot, const char*& at, RawCell& cell);

  std::vector<FixedWord> opening_;
  std::vector<Slot> slots_;
};

}  // namespace latdb
