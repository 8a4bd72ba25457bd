#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/input/line_reader.hpp"
#include "src/read/field.hpp"
#include "src/read/reading.hpp"

namespace latdb {

using Fields = std::vector<Field>;

// Whether a field with this name and value could hold the latency.
bool could_be_latency(const Field& field, const Cell& cell);

// Whether a column of this name is the one that --value asks for, or else could be the latency.
bool names_latency(const Field& field, const ReadOptions& options);

// Holds a file's first records until they show which field is the latency.
class Survey {
 public:
  struct Record {
    std::shared_ptr<const Fields> fields;
    std::vector<Cell> cells;
    Position position;
  };

  void add(std::shared_ptr<const Fields> fields, std::span<const Cell> cells, Position position);
  bool is_full() const;
  const std::vector<Record>& records() const { return records_; }
  void clear();

  // The field that the user means by `typed`, if any record has it.
  std::optional<Field> find(std::string_view typed) const;
  // The one field that is plainly the latency, if there is any candidate. Throws if several could
  // be; `file` is for that message. `has_chatter` says that it has lines which are no records.
  std::optional<Field> choose_latency(const std::string& file, bool has_chatter) const;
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
