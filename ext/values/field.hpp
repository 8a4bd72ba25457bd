#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ext/values/cell.hpp"

namespace latdb {

// Joins the keys of a nested field inside readers. Users see and type a dot.
constexpr char path_separator = '\x1f';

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

// What a tool's reader knows of a field, where a user's own file has only its name.
struct Declared {
  enum class Kind : std::uint8_t {
    nothing,
    name,
    served_route,  // A name that assign_route() made, in a server's log,
    called_route,  // or in a client's.
    label,
    time,
    counter,  // Measured by the tool's user: a time only if its name or --unit gives a unit.
    date,
    detail,   // Anything that is no time.
    offered,  // A detail that only an option can use. It is not kept in `extra`.
  };
  Kind kind = Kind::nothing;
  std::optional<Unit> unit{};  // Of a time or a date.

  bool operator==(const Declared&) const = default;
};

// A field's name, and what that says however it is spelled: `wall_time_us`, `wallTimeUs` and
// `Wall time (µs)` differ only in `path`.
struct Field {
  explicit Field(std::string_view path, Declared declared = {});

  // Whether the user means this field by `typed`.
  bool is_called(std::string_view typed) const;
  // Or names it without its unit, as `ttft` for `ttft_ms`.
  bool is_called_with_any_unit(std::string_view typed) const;
  bool is_declared() const { return declared.kind != Declared::Kind::nothing; }
  // The unit that the name gives to a time, also to one per something: `wait_ms`, `ns/op`.
  std::optional<Unit> time_unit() const;
  // `cpu_time`, `cpu_ms`, `cpu-ns/op`.
  bool is_cpu_time() const;
  // `peak_memory`, with or without a unit of size.
  bool is_peak_memory() const;

  std::string path;
  std::string name;   // The path with dots.
  std::string stem;   // Its letters and digits in lower case, without the unit.
  std::string alias;  // Its name in the file, if a format file has given it another.
  std::optional<Unit> unit;
  Role role = Role::other;
  int preference = 0;         // Of two fields with one role, the lower is taken.
  bool is_rate = false;       // `MB/s`, `tok_s`, `B/op`.
  bool is_statistic = false;  // `mean_ms`, `p99`.
  Declared declared;
};

using Fields = std::vector<Field>;

// Whether the name, of these `words`, ends in a unit of time that divides what stands before it.
bool names_rate(const std::vector<std::string>& words, std::string_view name);

// Whether nginx lists in a field of this name a value for each upstream server that it tried.
bool lists_attempts(std::string_view name);

}  // namespace latdb
