#pragma once

#include <array>
#include <memory>

#include "src/read/exported/export_layout.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// The rows of an export as cells of text, whichever syntax it has.
class ExportRows {
 public:
  // Null if the file does not open with the columns of an export.
  static std::unique_ptr<ExportRows> open(Reading& reading);
  static bool recognises(const Input& input);

  virtual ~ExportRows() = default;
  // Moves to the next row, past any that it reports as skipped or bad. Returns false at the end.
  virtual bool next() = 0;

  // Without quotes or escapes. Empty for NULL.
  std::array<std::string_view, exported::column_names.size()> cells;
  std::int64_t line = 0;

 protected:
  // Holds what a cell had to be decoded into.
  std::array<std::string, exported::column_names.size()> decoded_;
};

}  // namespace latdb
