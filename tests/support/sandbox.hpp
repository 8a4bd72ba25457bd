#pragma once

#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace latdb::testing {

struct Outcome {
  int status = 0;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

// A temporary directory in which shell commands run as a user would type them. The built `latdb`
// is on PATH, `$LIB` is the built extension, `$DATA` is tests/data and `$ROOT` the checkout.
// A program other than `sqlite3` that loads the extension is started as `$HOST PROGRAM`.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  std::string path(std::string_view name) const;
  void write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const;

  // Runs `command` with bash.
  Outcome run(std::string_view command) const;
  // Requires that `command` succeeds, and returns its stdout.
  std::string ok(std::string_view command) const;
  // Requires that `command` exits with 2, and returns its stderr.
  std::string error(std::string_view command) const;
  // Runs `sql` on latency.db in the stock shell with the extension loaded. Returns the rows as
  // "a|b" lines, without the final newline.
  std::string query(std::string_view sql) const;

 private:
  std::string root_;
};

using TsvRow = std::map<std::string, std::string>;

// Rows of tab-separated text, keyed by its header line.
std::vector<TsvRow> parse_tsv(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string read_file(const std::string& path);
// The absolute path of a file in the checkout, and of one in tests/data.
std::string source_path(std::string_view name);
std::string data_path(std::string_view name);
std::string shell_quote(std::string_view text);
// The stock shell, and the newest if one is named.
std::vector<std::string> sqlite_shells();

}  // namespace latdb::testing

// Checks that `text` holds `part`, and shows both if not.
#define CHECK_CONTAINS(text, part)                                                           \
  [](const std::string& whole_text, const std::string& wanted_part) {                        \
    CHECK_MESSAGE(whole_text.find(wanted_part) != std::string::npos, "wanted ", wanted_part, \
                  " in: ", whole_text);                                                      \
  }(std::string(text), std::string(part))
