#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What `latdb export` writes and ingest reads back. docs/operations.md describes it to users.
namespace latdb::exported {

enum Column : std::uint8_t {
  run,
  source,
  name,
  seq_len,
  labels,
  sample_id,
  ts,
  wall_us,
  kernel_us,
  mem_read,
  mem_write,
  failed,
  extra,
  jobs,   // On the first row of a series in a source, if its file declared a number.
  origin  // On the first row of a source: a JSON object about it and its run.
};
constexpr std::array<std::string_view, 15> column_names{
    "run",       "source",   "name",      "seq_len", "labels", "sample_id", "ts",    "wall_us",
    "kernel_us", "mem_read", "mem_write", "failed",  "extra",  "jobs",      "origin"};

constexpr bool holds_object(std::size_t column) {
  return column == labels || column == extra || column == origin;
}

// Spreadsheets run some text as a formula, and readers trim cells and change line ends. Such text
// is written behind an apostrophe, with \xHH for each byte that is at risk.
bool needs_guard(std::string_view text);
std::string guarded(std::string_view text);
// The text of a cell that starts with an apostrophe.
std::string unguarded(std::string_view cell);

}  // namespace latdb::exported
