#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ext/values/number_style.hpp"
#include "src/read/map/outcome.hpp"

namespace latdb {

// What a reader would give the Mapper for one record.
struct ScannedRecord {
  void set_texts(std::span<const std::string_view> texts) {
    cells.resize(texts.size());
    std::ranges::transform(texts, cells.begin(), text_cell);
  }

  std::vector<std::string_view> paths;
  std::vector<Declared> declared;  // Empty unless a tool's reader declares its fields.
  std::vector<Cell> cells;
  Outcome outcome = Outcome::success;
  std::uint32_t lines = 1;
};

// How a format sets its values apart from the text around them.
struct LineSyntax {
  enum class Kind : std::uint8_t { table, json, words };
  Kind kind = Kind::words;
  char delimiter = no_delimiter;
};

// The part of a line format's reader that needs nothing from earlier lines, and so can run ahead of
// it. Each thread has its own.
class RecordScanner {
 public:
  virtual ~RecordScanner() = default;

  // Removes at least a line from `text`, which is whole lines. Returns true only if the reader,
  // coming to them after a record, would do nothing but add that `record`. It lasts until the next
  // call.
  virtual bool scan(std::string_view& text, ScannedRecord& record) = 0;
  // For LinePattern, after that: the parts of the `line` that hold the cells. None if other values
  // there could change what the rest of it means.
  virtual std::vector<std::string_view> locate_cells(std::string_view /*line*/) { return {}; }
  virtual LineSyntax syntax() const { return {}; }

 protected:
  static std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    return line;
  }
};

using ScannerMaker = std::function<std::unique_ptr<RecordScanner>()>;

}  // namespace latdb
