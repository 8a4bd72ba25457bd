#pragma once

#include <deque>
#include <string>
#include <vector>

#include "src/read/map/mapper.hpp"

namespace latdb {

// Takes the fields of a tool's record, each with what its reader knows of it. Declared::Kind says
// what the kinds of field are.
class ToolFields {
 public:
  void name(std::string_view field, std::string_view text) {
    append(field, string_cell(text), {Kind::name});
  }
  void route(std::string_view field, std::string_view text, bool is_served) {
    append(field, string_cell(text), {is_served ? Kind::served_route : Kind::called_route});
  }
  // Keeps the second and later results of one name apart from the first.
  void occurrence(std::int64_t number) {
    if (number > 1) label("occurrence", number_cell(Number::integer(number)));
  }
  void label(std::string_view field, const Cell& cell) {
    append(field, {cell.kind, trim(cell.text), cell.number}, {Kind::label});
  }
  void time(std::string_view field, const Cell& cell, Unit unit) {
    append(field, cell, {Kind::time, unit});
  }
  void counter(std::string_view field, const Cell& cell) { append(field, cell, {Kind::counter}); }
  void date(std::string_view field, const Cell& cell, std::optional<Unit> unit = {}) {
    append(field, cell, {Kind::date, unit});
  }
  void detail(std::string_view field, const Cell& cell) { append(field, cell, {Kind::detail}); }
  void offer(std::string_view field, std::string_view text) {
    append(field, string_cell(text), {Kind::offered});
  }
  void set_outcome(Outcome outcome) { outcome_ = is_failure(outcome) ? outcome : Outcome::success; }

 protected:
  using Kind = Declared::Kind;

  ~ToolFields() = default;
  virtual void append(std::string_view field, const Cell& cell, Declared declared) = 0;

  Outcome outcome_ = Outcome::success;
};

// Gathers a tool's records for the Mapper.
//
//   record.start(line);
//   record.name("command", "gzip -9");
//   record.time("times", cell, Unit::s);
//   record.add();
//
// Every text is copied.
class ToolRecord final : public ToolFields {
 public:
  // `default_value` names the field that is the latency. `delimiter` is that of a table.
  ToolRecord(Reading& reading, const std::string& default_value, char delimiter = no_delimiter)
      : ToolRecord(reading, Dialect{default_value, delimiter}) {}
  ToolRecord(Reading& reading, Dialect dialect);

  // The field that is read as the latency, as the user or the reader spelled it.
  const std::string& value() const { return value_; }
  bool is_value(std::string_view field) const;

  void start(std::int64_t line);
  // Ends the record. With a `count` it is a histogram's bucket.
  void add(std::optional<std::int64_t> count = std::nullopt);

  const ReadOptions& options() const { return reading_.options; }
  Mapper& mapper() { return mapper_; }
  // Must follow the last record.
  void finish() { mapper_.finish(); }

 private:
  // A field of the record. The next mostly has the same one there.
  struct Slot {
    std::string path;
    Declared declared;
    std::string text;
  };

  void append(std::string_view field, const Cell& cell, Declared declared) override;

  Reading& reading_;
  std::string value_;
  Mapper mapper_;
  Origin origin_;
  std::vector<std::string_view> paths_;
  std::vector<Declared> declared_;
  std::vector<Cell> cells_;
  std::deque<Slot> slots_;
  std::optional<std::size_t> fields_told_;  // How many of those the mapper knows as they are.
};

}  // namespace latdb
