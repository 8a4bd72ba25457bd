#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "src/input/quantity.hpp"

namespace latdb {

// Joins the keys of a nested field inside readers. Users see and type a dot.
constexpr char path_separator = '\x1f';

// The value of one field of a record.
struct Cell {
  enum class Kind : std::uint8_t {
    text,    // Untyped, from a table or a log: it may spell a number.
    string,  // A JSON string. It may spell a number too, but is kept as a string.
    number,
    json,  // Any other JSON value, in `text`.
  };
  Kind kind = Kind::text;
  std::string_view text;
  Number number;

  // Empty, null, or a usual word for no value.
  bool is_missing() const;
  std::optional<Number> as_number() const;
  std::optional<Number> as_duration(std::optional<Unit> unit) const;
  std::optional<double> as_timestamp(std::optional<Unit> unit) const;
  std::string as_text() const;
};

// Whether `text` is what a spreadsheet shows for a formula that failed, such as #DIV/0!.
bool is_spreadsheet_error(std::string_view text);

// What a field is taken for, going by its name.
enum class Role : std::uint8_t {
  other,
  latency,  // A plain word for it: `wall_us`, `latency`, `elapsed (s)`.
  timing,   // Some duration, which may be the latency: `queue_ms`, `db.duration`.
  setting,  // A duration that is no measurement: `timeout_ms`.
  kernel,
  name,
  seq_len,
  sample_id,
  timestamp,
  time,  // A timestamp or a duration, as the value shows.
  unit,
  mem_read,
  mem_write,
  failed,
  error,
  success,
  status,
  grpc_status,  // As a status, but any number except 0 is a failure.
  result,       // As a status, but a number in it is no code.
  exit_code,
};

// A field's name, and what that says however it is spelled: `wall_time_us`, `wallTimeUs` and
// `Wall time (µs)` differ only in `path`.
struct Field {
  explicit Field(std::string_view path);

  // Whether the user means this field by `typed`.
  bool is_called(std::string_view typed) const;

  std::string path;
  std::string name;  // The path with dots.
  std::string stem;  // Its letters and digits in lower case, without the unit.
  std::optional<Unit> unit;
  Role role = Role::other;
  int preference = 0;  // Of two fields with one role, the lower is taken.
};

// Whether `cell`, in a field with one of the roles from `failed` on, marks its record as failed.
bool marks_failure(Role role, const Cell& cell);

}  // namespace latdb
