#include "src/read/input/containers.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

bool has_bytes_at(std::string_view head, std::size_t offset, std::string_view bytes) {
  return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

std::string duckdb_pipe(std::string_view reader, std::string_view path) {
  std::string literal;
  for (const char c : path) literal.append(c == '\'' ? 2 : 1, c);
  const std::string query = fmt::format("FROM {}('{}')", reader, literal);
  const bool suits_double_quotes = path.find_first_of("\"$`\\!") == std::string_view::npos;
  return fmt::format("duckdb -csv -nullvalue '' -c {} | latdb ingest -",
                     suits_double_quotes ? '"' + query + '"' : as_shell_word(query));
}

// What the file is and what to do with it. Empty if it is no container.
std::string describe_container(std::string_view head, const std::string& path) {
  using namespace std::string_view_literals;
  const std::string word = as_shell_word(path);
  if (head.starts_with("SQLite format 3\0"sv)) {
    constexpr std::size_t application_id_offset = 68;
    if (has_bytes_at(head, application_id_offset, "LATD")) {
      return fmt::format(
          "a database of latdb. To ask about its runs, pass --db {0}; to copy them into another: "
          "latdb merge {0}",
          word);
    }
    return fmt::format(
        "an SQLite database. Pipe in one of the tables that sqlite3 {0} .tables lists:\n"
        "  sqlite3 -readonly -csv -header {0} 'SELECT * FROM TABLE' | latdb ingest -",
        word);
  }
  if (head.starts_with("PAR1\x15"))
    return "Parquet. Pipe it in:\n  " + duckdb_pipe("read_parquet", path);
  if (head.starts_with("PK\x03\x04")) {
    if (!lowered(path).ends_with(".xlsx") && !contains(head, "xl/workbook.xml") &&
        !contains(head, "xl/worksheets/"))
      return fmt::format("a zip archive. If it holds one file: unzip -p {} | latdb ingest -", word);
    return "an Excel workbook. Save the sheet as CSV, or pipe in the first:\n  " +
           duckdb_pipe("read_xlsx", path);
  }
  if (head.starts_with("\x04\x22\x4d\x18"))
    return fmt::format("lz4 data; pipe it in: lz4 -dc {} | latdb ingest -", word);
  if (head.starts_with("PERFILE2")) {
    return fmt::format(
        "perf's binary recording; pipe in its text: perf script -i {} | latdb ingest -", word);
  }
  if (has_bytes_at(head, 257, "ustar\0"sv) || has_bytes_at(head, 257, "ustar  \0"sv))
    return "a tar archive; unpack it and name the files in it";
  return {};
}

}  // namespace

void refuse_container(std::string_view head, const std::string& name, bool is_unpacked) {
  const bool has_path = !is_unpacked && name != "stdin";
  const std::string advice = describe_container(head, !has_path               ? "FILE"
                                                      : name.starts_with('-') ? "./" + name
                                                                              : name);
  if (advice.empty()) return;
  throw Error("{}: this is {}{}", name, advice,
              has_path || !contains(advice, "FILE") ? ""
              : is_unpacked                         ? "\nFILE is this one, once it is decompressed"
                                                    : "\nFILE is where it is stored");
}

}  // namespace latdb
