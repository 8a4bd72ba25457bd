#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/read/map/mapper.hpp"
#include "src/read/syntax/json_record.hpp"
#include "src/read/syntax/outer_fields.hpp"

namespace latdb {

// Arrays that are read side by side, an element of each for a record.
class JsonColumns {
 public:
  // `array` and its `text` must last while rows are taken.
  void add(std::string_view path, simdjson::dom::array array, std::string_view text);
  bool has(std::string_view path) const;
  // Adds the next element of each to `record`.
  void append_row(JsonRecord& record);

 private:
  struct Column {
    std::string path;
    simdjson::dom::array::iterator next;
    simdjson::dom::array::iterator end;
    JsonTexts texts;
  };
  std::vector<Column> columns_;
};

// The number of its elements. array.size() stops counting at 16 million.
std::size_t length_of(simdjson::dom::array array);

// Tells which array of a record, if any, holds its latencies.
class ValueArrays {
 public:
  explicit ValueArrays(const ReadOptions& options) : options_(options) {}

  // One of the record's arrays().
  const std::pair<std::size_t, simdjson::dom::array>* find_value(const JsonRecord& record);
  const Field& field_at(std::string_view path);

 private:
  bool is_value(const JsonRecord& record, std::size_t index);

  const ReadOptions& options_;
  std::map<std::string, Field, std::less<>> fields_;
};

// Hands JSON records to the Mapper, each with the fields of the objects around it. One whose value
// is an array becomes a record for each element:
//
//   {"op":"get","latency_ms":[3,4],"bytes":[10,20]}
class JsonFeed {
 public:
  explicit JsonFeed(Reading& reading, const Dialect& dialect = {})
      : mapper(reading, dialect),
        outer(reading.options),
        reading_(reading),
        arrays_(reading.options) {}

  void add(const JsonRecord& record, std::int64_t line);
  // For a record whose arrays are only cells.
  void add(std::span<const std::string_view> paths, std::span<const Cell> cells, std::int64_t line);

  Mapper mapper;
  OuterFields outer;

 private:
  void spread(const JsonRecord& record, std::size_t value, std::size_t length, std::int64_t line);

  Reading& reading_;
  ValueArrays arrays_;
  JsonRecord row_;
  std::vector<std::string_view> paths_;  // With `cells_`, a record and its outer fields.
  std::vector<Cell> cells_;
  std::uint64_t cells_repeated_ = 0;
};

}  // namespace latdb
