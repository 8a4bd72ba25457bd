#include "src/read/map/outcome.hpp"

#include <cmath>

namespace latdb {
namespace {

// The letters of a word for an outcome: "timedout" from `TIMED_OUT` or `Status.TimedOut`.
std::string outcome_word(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  std::string word = lowered(text.substr(text.rfind('.') + 1));
  std::erase_if(word, [](char c) { return !is_letter(c); });
  return word;
}

// Whether a word, in lower case, says that there was no error: `S_OK`, `ERR_NONE`, "no error".
bool denies_error(std::string_view word) {
  const std::string letters = outcome_word(word);
  return letters.ends_with("noerror") || letters.ends_with("withouterror") ||
         is_one_of(word, {"ok", "success", "0x0", "0x00000000", "s_ok", "e_ok", "err_ok",
                          "err_none", "error_none", "error_success"});
}

bool says_failure(std::string_view word) {
  return (word.ends_with("error") && !denies_error(word)) ||
         is_one_of(word, {"err", "errored", "fail", "failed", "failure", "timeout", "timedout",
                          "ko", "exception", "crashed", "refused", "aborted", "cancelled",
                          "canceled", "deadlineexceeded", "unavailable"});
}

// The rest of gRPC's. As a result, "not found" may be a good answer.
bool is_failing_status(std::string_view word) {
  return is_one_of(word, {"invalidargument", "notfound", "alreadyexists", "permissiondenied",
                          "resourceexhausted", "failedprecondition", "outofrange", "unimplemented",
                          "internal", "dataloss", "unauthenticated"});
}

Outcome failed_if(bool has_failed) { return has_failed ? Outcome::unanswered : Outcome::success; }

// The number of 503, and of "503 Unavailable" or "HTTP/1.1 503". A class such as 5xx gives 500.
std::optional<Number> status_code(const Cell& cell) {
  std::string_view text = cell.text;
  if (text.starts_with("HTTP")) text.remove_prefix(text.find_first_of(" _") + 1);
  if (text.size() == 3 && is_digit(text[0]) && is_one_of(text.substr(1), {"xx", "XX"}))
    return Number::integer(std::int64_t{100} * (text[0] - '0'));
  const bool is_code =
      (text.size() == 3 || (text.size() > 4 && text[3] == ' ')) && is_digits(text.substr(0, 3));
  return is_code ? parse_number(text.substr(0, 3)) : cell.as_number();
}

Outcome outcome_of_code(Role role, double code, const Cell& cell) {
  if (role == Role::status) {
    // curl writes 000 where no server answered. A lone 0 is success to gRPC and to a shell.
    if (cell.text.starts_with("000")) return Outcome::unanswered;
    if (code < 100 || code >= 600) return Outcome::unknown;
    return code < 400 ? Outcome::success : Outcome::failure;
  }
  // 200 is HTTP's OK as an `error_code`, and `error=0.003` measures an error rather than reports
  // one.
  if (role == Role::result || (role == Role::error && code == 200) || code != std::trunc(code)) {
    return Outcome::success;
  }
  return failed_if((code == 0) == (role == Role::success));
}

}  // namespace

Outcome outcome_of(Role role, const Cell& cell) {
  if (cell.is_missing()) return Outcome::success;
  if (const std::optional<Number> code =
          role == Role::status ? status_code(cell) : cell.as_number()) {
    return outcome_of_code(role, code->as_real(), cell);
  }
  const std::string word = lowered(cell.text);
  const bool says_no = is_one_of(word, {"false", "no", "f", "n"});
  if (role == Role::failed || role == Role::error) {
    return failed_if(!says_no && !denies_error(word) &&
                     !is_one_of(word, {"<nil>", "[]", "{}", "nan", "<na>", "#n/a", "\\n",
                                       "undefined", "(null)", "<null>", "<none>"}));
  }
  const std::string outcome = outcome_word(word);
  const bool is_status = role == Role::status || role == Role::grpc_status;
  if (says_failure(outcome) || (is_status && is_failing_status(outcome)) ||
      (role == Role::success && says_no)) {
    return Outcome::unanswered;
  }
  const bool says_yes = role == Role::success && is_one_of(word, {"true", "yes", "t", "y"});
  return says_yes || denies_error(word) || denies_error(outcome) ? Outcome::success
                                                                 : Outcome::unknown;
}

Outcome outcome_among_http_codes(const Cell& cell) {
  const Outcome outcome = outcome_of(Role::status, cell);
  return outcome == Outcome::unknown ? Outcome::unanswered : outcome;
}

bool is_usual_http_code(const Cell& cell) {
  const double code = status_code(cell).value_or(Number()).as_real();
  return code == 101 || (code >= 200 && code <= 208) || (code >= 300 && code <= 308) ||
         (code >= 400 && code <= 451) || (code >= 499 && code <= 530);
}

bool is_http_answer(const Cell& cell) {
  const double code = status_code(cell).value_or(Number()).as_real();
  return code >= 100 && code < 600;
}

}  // namespace latdb
