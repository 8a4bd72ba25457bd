#include "src/store/file/regexp.hpp"

#include <re2/re2.h>
#include <sqlite3.h>

#include <memory>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/store/file/database.hpp"

namespace latdb {
namespace {

// The shell's pattern as RE2 spells it. They differ in \uXXXX, in {,N}, and in whether a vertical
// tab is white space.
std::string in_re2_syntax(std::string_view pattern) {
  std::string spelled;
  bool is_in_set = false;
  while (!pattern.empty()) {
    std::size_t length = pattern.front() == '\\' ? 2 : 1;
    const std::string_view token = pattern.substr(0, length);
    if (token == "\\u" && pattern.size() >= 6) {
      spelled += fmt::format("\\x{{{}}}", pattern.substr(2, 4));
      length = 6;
    } else if (token == "\\s" || token == "\\S") {
      const std::string_view set = token == "\\s" ? "[:space:]" : "[:^space:]";
      spelled += is_in_set ? std::string(set) : fmt::format("[{}]", set);
    } else if (!is_in_set && pattern.starts_with("{,")) {
      spelled += "{0";
    } else {
      if (token == "[" || token == "]") is_in_set = token == "[";
      spelled += token;
    }
    pattern.remove_prefix(std::min(length, pattern.size()));
  }
  return spelled;
}

std::unique_ptr<RE2> compile_regexp(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  auto compiled = std::make_unique<RE2>(in_re2_syntax(pattern), options);
  if (!compiled->ok()) throw Error("REGEXP {}: {}", in_quotes(pattern), compiled->error());
  return compiled;
}

// regexp(pattern, text). SQLite keeps a constant pattern's compiled form between the rows.
void match_regexp(sqlite3_context* result, int, sqlite3_value** arguments) {
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  try {
    std::unique_ptr<RE2> fresh;
    const auto* pattern = static_cast<const RE2*>(sqlite3_get_auxdata(result, 0));
    if (pattern == nullptr) {
      fresh = compile_regexp(argument_text(arguments[0]));
      pattern = fresh.get();
    }
    if (sqlite3_value_type(arguments[1]) != SQLITE_NULL)
      sqlite3_result_int(result, RE2::PartialMatch(argument_text(arguments[1]), *pattern));
    if (fresh) {
      sqlite3_set_auxdata(result, 0, fresh.release(),
                          [](void* kept) { delete static_cast<RE2*>(kept); });
    }
  } catch (const std::exception& error) {
    sqlite3_result_error(result, error.what(), -1);
  }
}

}  // namespace

int add_regexp(sqlite3* db) {
  return sqlite3_create_function(db, "regexp", 2,
                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr,
                                 match_regexp, nullptr, nullptr);
}

}  // namespace latdb
