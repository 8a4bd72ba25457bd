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
  // These three are on every row, so that they survive any filter.
  created_at,
  tags,
  fingerprint,
  jobs,       // On the first row of a series in a source, if its file declared a number.
  origin,     // On the first row of a source: a JSON object about it.
  checksum,   // On the last row of a source: the Checksum of its rows.
  unordered,  // 1 on the rows that came from a histogram. An export of format 1 lacks it.
  marks       // On the first rows of an appended log: how far its files were read. Since format 3.
};
constexpr std::array<std::string_view, 21> column_names{
    "run",     "source",      "name",     "seq_len",   "labels",   "sample_id", "ts",
    "wall_us", "kernel_us",   "mem_read", "mem_write", "failed",   "extra",     "created_at",
    "tags",    "fingerprint", "jobs",     "origin",    "checksum", "unordered", "marks"};
constexpr std::size_t fewest_columns = unordered;

constexpr bool holds_object(std::size_t column) {
  return column == labels || column == extra || column == tags || column == origin;
}

// Tells whether a source's samples are still those that were exported, in any order.
class Checksum {
 public:
  // `text` is as a reader gets it, without quotes or escapes. It stays until it is set again.
  void set(std::size_t column, std::string_view text);
  void add_row();
  // Returns the sum of the rows since the last call.
  std::string take();

 private:
  std::array<std::uint64_t, extra - name + 1> cells_{};
  std::uint64_t sum_ = 0;
};

// Spreadsheets run some text as a formula, and readers trim cells and change line ends. Such text
// is written behind an apostrophe, with \xHH for each byte that is at risk.
bool needs_guard(std::string_view text);
std::string guarded(std::string_view text);
// The text of a cell that starts with an apostrophe.
std::string unguarded(std::string_view cell);

}  // namespace latdb::exported
