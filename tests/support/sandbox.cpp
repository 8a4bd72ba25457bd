#include "tests/support/sandbox.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace latdb::testing {

Sandbox::Sandbox() : root_(std::filesystem::temp_directory_path() / "latdb-test-XXXXXX") {
  REQUIRE(mkdtemp(root_.data()) != nullptr);
  std::filesystem::create_directory(root_ + "/work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Sandbox::path(std::string_view name) const {
  return fmt::format("{}/work/{}", root_, name);
}

void Sandbox::write(std::string_view name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
}

std::string Sandbox::read(std::string_view name) const { return read_file(path(name)); }

Outcome Sandbox::run(std::string_view command) const {
  std::ofstream(root_ + "/script", std::ios::binary) << fmt::format(
      "export PATH={0}:\"$PATH\" LIB={0}/latdb.so ROOT={1} DATA={1}/tests/data LC_ALL=C.UTF-8\n"
      "export HOST={0}/extension-host\n"
      "unset LATDB_DB NO_COLOR COLUMNS\n"
      "{2}\n",
      shell_quote(LATDB_BUILD_DIR), shell_quote(LATDB_SOURCE_DIR), command);
  const int status = std::system(
      fmt::format("cd {} && bash ../script </dev/null >../out 2>../err", shell_quote(path("")))
          .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(root_ + "/out"), read_file(root_ + "/err")};
}

std::string Sandbox::ok(std::string_view command) const {
  Outcome outcome = run(fmt::format("set -e -o pipefail\n{}", command));
  REQUIRE_MESSAGE(outcome.status == 0, std::string(command), "\n", outcome.err);
  return std::move(outcome.out);
}

std::string Sandbox::error(std::string_view command) const {
  Outcome outcome = run(command);
  REQUIRE_MESSAGE(outcome.status == 2, std::string(command), "\n", outcome.out, outcome.err);
  return std::move(outcome.err);
}

std::string Sandbox::query(std::string_view sql) const {
  std::string rows = ok(fmt::format(
      R"(sqlite3 -init /dev/null -batch -bail latency.db ".load '$LIB'" {})", shell_quote(sql)));
  if (rows.ends_with('\n')) rows.pop_back();
  return rows;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<TsvRow> parse_tsv(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::vector<std::string> lines = split(text, '\n');
  const std::vector<std::string> header = split(lines.front(), '\t');
  std::vector<TsvRow> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    std::vector<std::string> cells = split(lines[i], '\t');
    cells.resize(header.size());
    TsvRow& row = rows.emplace_back();
    for (std::size_t column = 0; column < header.size(); ++column) {
      row[header[column]] = cells[column];
    }
  }
  return rows;
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE_MESSAGE(file.is_open(), "cannot open ", path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string source_path(std::string_view name) {
  return fmt::format("{}/{}", LATDB_SOURCE_DIR, name);
}

std::string data_path(std::string_view name) {
  return source_path(fmt::format("tests/data/{}", name));
}

std::vector<std::string> sqlite_shells() {
  const char* const newest = std::getenv("LATDB_NEWEST_SQLITE");
  if (newest == nullptr) return {"sqlite3"};
  return {"sqlite3", newest};
}

std::string shell_quote(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace latdb::testing
