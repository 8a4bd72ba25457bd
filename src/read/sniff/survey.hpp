#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ext/values/field.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/map/outcome.hpp"

namespace latdb {

// What a reader knows of a record, apart from its cells.
struct Origin {
  Position position;
  Outcome outcome = Outcome::success;  // By its tool's own rules.
  // If it is a histogram's bucket: the samples that it stands for, which came in no known order.
  std::optional<std::int64_t> count{};
};

// Holds a file's first records until they show how to read it.
class Survey {
 public:
  struct Record {
    std::shared_ptr<const Fields> fields;
    std::vector<Cell> cells;
    Origin origin;
  };

  void add(std::shared_ptr<const Fields> fields, std::span<const Cell> cells, const Origin& origin);
  bool is_full(std::size_t most_records) const;
  const std::vector<Record>& records() const { return records_; }
  void clear();

  // The field that the user means by `typed`, if any record has it.
  std::optional<Field> find(std::string_view typed) const;
  // Another field that could name the series, and that differs among records of one `name`.
  std::optional<std::string> find_finer_name(const Field& name) const;
  // The names of the fields, in order of appearance.
  std::vector<std::string> names() const;

 private:
  std::vector<Record> records_;
  std::deque<std::string> texts_;
  std::size_t bytes_ = 0;
};

}  // namespace latdb
