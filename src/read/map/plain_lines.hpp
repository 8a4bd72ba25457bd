#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "src/read/sniff/layout.hpp"

namespace latdb {

// A shortcut through the lines that very large files are made of: a time, and perhaps a kernel
// time, a seq_len, a sample id and a name, between text that is the same on every line.
//
//   {"op":"decode","seq_len":128,"wall_us":1204.5}
//
// It learns that text from one line which a format's reader and RecordMapper have read in full. It
// takes only values that mean the same in every format: unsigned decimals without an exponent, and
// names of one word. A line with anything else is left to the reader.
class PlainLines {
 public:
  struct Taken {
    std::int64_t lines = 0;
    std::size_t bytes = 0;
  };

  // Whether records of `layout` have only such fields, with known units.
  static bool suit(const Layout& layout, const ReadOptions& options);
  // `values` are the parts of `line` that hold the cells of a record whose layout suits. Empty if
  // they are not plain.
  static std::optional<PlainLines> learn(const Layout& layout, const ReadOptions& options,
                                         std::string_view line,
                                         std::span<const std::string_view> values);

  // Adds the whole lines that `text` starts with, up to the first that does not fit. `text` must be
  // followed by Input::padding zeros.
  Taken add(std::string_view text, bool points_are_decimal, Sink& sink);

 private:
  // Up to eight bytes of the fixed text.
  struct Piece {
    std::uint64_t bytes = 0;
    std::uint64_t mask = 0;
    std::size_t size = 0;
  };
  // A value, and the fixed text after it.
  struct Slot {
    Layout::Use use = Layout::Use::extra;
    int exponent = 0;  // Of a time's unit, as a power of ten microseconds.
    std::vector<Piece> after;
  };

  static std::vector<Piece> pieces_of(std::string_view text);
  static bool skip(const std::vector<Piece>& pieces, const char*& at);
  bool take_value(const Slot& slot, const char*& at, bool points_are_decimal);
  SeriesId series(Sink& sink);

  std::vector<Piece> opening_;
  std::vector<Slot> slots_;
  bool has_name_ = false;
  Sample sample_;
  SeriesKey key_;
  // Without names, the series of each small seq_len, or of none at 0.
  std::vector<std::optional<SeriesId>> series_by_seq_len_;
};

}  // namespace latdb
