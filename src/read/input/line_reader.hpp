#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "src/read/input/input.hpp"

namespace latdb {

// Where a record stands in its file.
struct Position {
  std::int64_t line = 0;
  // The file ends in this record without a line break, so its writer may have been cut off.
  bool unterminated = false;
};

class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  // The next line without its line break, valid until the next call.
  std::optional<std::string_view> next();
  // The same, but it stays the next.
  std::optional<std::string_view> peek();
  Position position() const { return position_; }
  // For lines that someone else has consumed from the input.
  void count_lines(std::int64_t count) { position_.line += count; }

 private:
  Input& input_;
  Position position_;
};

// For detection: up to `most` trimmed lines from the start of `input`, leaving out blank ones and
// one that the window cuts off. Consumes nothing.
std::vector<std::string_view> opening_lines(const Input& input, std::size_t most);

}  // namespace latdb
