#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ext/values/field.hpp"
#include "src/read/input/json_parser.hpp"

namespace latdb {

// Gives the texts within a valid JSON array or object, one after another. The parsed form of a
// number has lost its spelling, which these have.
class JsonTexts {
 public:
  explicit JsonTexts(std::string_view container) : rest_(trim(container).substr(1)) {}

  std::string_view next_element();
  std::string_view next_member_value() {
    next_element();
    return next_element();
  }

 private:
  std::string_view rest_;
};

// A JSON object as a flat record, with nested fields named by their paths.
class JsonRecord {
 public:
  // The paths and cells last as long as `object`, and until the next call. They stop one past
  // the limit on fields, where Mapper refuses the record.
  void assign(simdjson::dom::object object);
  void clear();
  // Adds a field from outside the object. Its texts must last as long as the others.
  void append(std::string_view path, const Cell& cell) {
    paths_.push_back(path);
    cells_.push_back(cell);
  }
  // As assign(), where a `value` that is no object is a record with the one field `name`.
  void assign(Json value, std::string_view name);
  // After either assign(): gives the reals the spelling that they have in `source`, the text of
  // that value, so that 3.10 stays apart from 3.1.
  void keep_spellings(std::string_view source);
  std::span<const std::string_view> paths() const { return paths_; }
  std::span<const Cell> cells() const { return cells_; }
  // The arrays among the cells, each with its place.
  std::span<const std::pair<std::size_t, simdjson::dom::array>> arrays() const { return arrays_; }

  // Any other value as a cell, which lasts as long as those do. A real is spelled as in its `text`.
  Cell cell_of(Json value, std::string_view text = {});

 private:
  void add_members(simdjson::dom::object object, std::string_view parent);
  std::string& spare_text();

  std::vector<std::string_view> paths_;
  std::vector<Cell> cells_;
  std::vector<std::pair<std::size_t, simdjson::dom::array>> arrays_;
  std::deque<std::string> texts_;  // Reused, so that a record allocates nothing.
  std::size_t texts_used_ = 0;
  std::vector<std::string_view> leaves_;
  std::vector<std::string_view> inner_leaves_;
  std::string layout_;
};

}  // namespace latdb
