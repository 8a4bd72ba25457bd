#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ext/values/quantity.hpp"

namespace latdb {

// The value of one field of a record.
struct Cell {
  enum class Kind : std::uint8_t {
    text,    // Untyped, from a table or a log: it may spell a number.
    string,  // A JSON string. It may spell a number too, but is kept as a string.
    number,  // With its spelling in `text`, if it is a real that was read from JSON.
    json,    // Any other JSON value, in `text`.
  };
  Kind kind = Kind::text;
  std::string_view text;
  Number number;

  // Empty, or JSON's null.
  bool holds_nothing() const {
    return kind != Kind::number && (text.empty() || (kind == Kind::json && text == "null"));
  }
  // Empty, null, or a usual word for no value.
  bool is_missing() const;
  std::optional<Number> as_number() const;
  std::optional<Number> as_duration(std::optional<Unit> unit) const;
  std::optional<double> as_timestamp(std::optional<Unit> unit) const;
  std::string as_text() const;
};

inline Cell text_cell(std::string_view text) { return {Cell::Kind::text, text, {}}; }
inline Cell string_cell(std::string_view text) { return {Cell::Kind::string, text, {}}; }
inline Cell number_cell(Number number) { return {Cell::Kind::number, {}, number}; }

// Whether `text` is what a spreadsheet shows for a formula that failed, such as #DIV/0!.
bool is_spreadsheet_error(std::string_view text);

}  // namespace latdb
