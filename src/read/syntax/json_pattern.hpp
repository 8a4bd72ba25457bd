#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/read/field.hpp"

namespace latdb {

// A shortcut for JSON Lines. A program writes nearly every line as it wrote the one before, apart
// from the values, so comparing the text between the values is enough to read it, at a fraction of
// a parser's cost. Whatever does not fit is left to the parser.
class JsonPattern {
 public:
  // Takes the pattern of `line`, an object that JsonRecord flattens to `paths` and `cells`.
  void learn(std::string_view line, std::span<const std::string_view> paths,
             std::span<const Cell> cells);

  // Whether `line` fits. If so, paths() and cells() are what JsonRecord would give.
  bool match(std::string_view line);
  std::span<const std::string_view> paths() const { return path_views_; }
  std::span<const Cell> cells() const { return cells_; }
  // Where the cells stand in the `line` that matched: numbers, and strings inside their quotes.
  // Empty if one is neither.
  std::vector<std::string_view> locate_cells(std::string_view line) const;

 private:
  std::vector<std::string> gaps_;  // Before each value, and after the last. Empty if no pattern.
  std::vector<std::string> paths_;
  std::vector<std::string_view> path_views_;
  std::vector<Cell> cells_;
};

}  // namespace latdb
