#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/read/reading.hpp"

// Finds out from a delimited file's opening how it is split and what its columns are called.
namespace latdb {

struct TableHeader {
  char delimiter;
  std::vector<std::string> names;
  std::vector<std::string> written{};  // As the file has it. Empty if it has none.
  bool is_tools = false;               // So that no record starts with '#'.
};

// The first row that names a latency and heads the rows below; failing that, a first row that just
// heads them. `delimiters` are tried in order.
std::optional<TableHeader> find_table_header(const Input& input, const ReadOptions& options,
                                             std::string_view delimiters);

// A first line of names that heads a first record, whatever becomes of the rows after that.
std::optional<TableHeader> find_ragged_header(const Input& input);

// The names of --columns, filled up to the usual width of the file's rows.
TableHeader header_from_options(const Input& input, const ReadOptions& options);

// Whether most of the file's rows are alike, with a number and few words.
bool looks_like_table(const Input& input);

// Throws if rows that look like the table's records would pass for its titles or for prose.
void require_like_rows_read(const Input& input, const TableHeader& header);

// The rarer in text first, since decimal commas split any file at commas too.
constexpr std::string_view table_delimiters = "\t;|, ";

bool is_blank_row(std::span<const std::string_view> cells);
// Whether the row is all names, one of them a latency's.
bool is_header_row(std::span<const std::string_view> cells, const ReadOptions& options);
// Whether `row` has no value in a column that `header` names as a latency, as a failure has none.
bool lacks_latency(std::span<const std::string_view> row, std::span<const std::string_view> header,
                   const ReadOptions& options);
// Whether the row starts with '#' and, unlike "#general,5" or "#N/A,get", is no record of `width`.
bool is_comment_row(std::span<const std::string_view> cells, std::size_t width);
// Whether the row gives units for the header above it: ",ms,bytes".
bool is_units_row(std::span<const std::string_view> cells);
// Whether the row is a line drawn across the table, as in Markdown.
bool is_rule_row(std::span<const std::string_view> cells);

}  // namespace latdb
