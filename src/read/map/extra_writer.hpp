#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "src/read/plan.hpp"

namespace latdb {

// Builds a sample's `extra` object. Nested fields are nested again, if added in their file's order.
class ExtraWriter {
 public:
  void clear() {
    json_.clear();
    open_path_.clear();
  }
  bool empty() const { return json_.size() == 0; }
  // Leaves out an empty cell.
  void add(std::string_view path, const Cell& cell);
  void add(const Column& column, const Cell& cell);
  // What add() would write for the value alone. Lasts until clear(), which must come before and
  // after.
  std::string_view value_of(const Cell& cell);
  // The object, or nothing if it has no members. Lasts until clear().
  std::string_view finish() { return empty() ? std::string_view() : close(); }

 private:
  void append(std::string_view text);
  void append_string(std::string_view text);
  void add_value(const Cell& cell);
  void close_one();
  std::string_view close();

  // Unlike a string's, its appends need no call.
  fmt::memory_buffer json_;
  std::string scratch_;
  std::string open_path_;  // The keys of the open inner objects, each with its separator.
};

}  // namespace latdb
