#include "src/read/field.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/input/timestamp.hpp"

namespace latdb {
namespace {

struct Vocabulary {
  Role role;
  bool also_nested;
  std::string_view stems;  // Between spaces, the preferred first.
};

constexpr Vocabulary vocabularies[] = {
    {Role::latency, true, " wall walltime wallclock wallclocktime "},
    {Role::latency, false,
     " latency lat duration dur elapsed elapsedtime timeelapsed took timetaken responsetime "
     "requesttime rt rtt realtime runtime exectime executiontime "},
    {Role::kernel, true, " kernel kerneltime "},
    {Role::name, false,
     " name op operation opname operationname benchmark benchmarkname endpoint route test "
     "testname "},
    {Role::seq_len, true, " seqlen sequencelength seqlength sequencelen "},
    {Role::sample_id, false, " sampleid sample "},
    {Role::timestamp, false, " timestamp ts datetime createdat startedat starttime logtime date "},
    {Role::time, false, " time t "},
    {Role::unit, false, " timeunit unit units "},
    {Role::mem_read, true, " memread "},
    {Role::mem_write, true, " memwrite "},
    {Role::failed, false, " failed failure fail iserror "},
    {Role::error, false, " error err errormessage errormsg errorcode exception timedout "},
    {Role::success, false, " ok success succeeded successful "},
    {Role::status, true,
     " status statuscode httpstatus httpstatuscode httpcode responsecode responsestatus "},
    {Role::grpc_status, true, " grpcstatus grpccode grpcstatuscode "},
    {Role::result, false, " result outcome "},
    {Role::exit_code, false, " exitcode exitstatus returncode "},
};

// The words of `wallTime_us` or `Wall time (us)`, in lower case.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char previous = ' ';
  const auto in_word = [](char c) { return is_letter(c) || is_digit(c) || (c & 0x80) != 0; };
  for (const char c : name) {
    if (in_word(c)) {
      if (!in_word(previous) || (is_upper(c) && !is_upper(previous) && (previous & 0x80) == 0)) {
        words.emplace_back();
      }
      words.back() += c;
    }
    previous = c;
  }
  for (std::string& word : words) word = lowered(word);
  return words;
}

// `latency_min` is a minimum, and `bytes_per_s` and `MB/s` are rates.
std::optional<Unit> take_unit(std::vector<std::string>& words, std::string_view name) {
  if (words.empty() || is_one_of(words.back(), {"min", "h"})) return std::nullopt;
  const std::optional<Unit> unit = parse_unit(words.back());
  const std::string lower = lowered(name);
  const bool is_rate = unit == Unit::s && (lower.ends_with("/" + words.back()) ||
                                           (words.size() > 1 && words[words.size() - 2] == "per"));
  if (!unit || is_rate) return std::nullopt;
  words.pop_back();
  if (words.size() > 1 && words.back() == "in") words.pop_back();
  return unit;
}

bool look_up_role(Field& field, std::string_view stem, bool nested) {
  const std::string wanted = " " + std::string(stem) + " ";
  for (const Vocabulary& vocabulary : vocabularies) {
    const std::size_t at = vocabulary.stems.find(wanted);
    if (at != std::string_view::npos && (!nested || vocabulary.also_nested)) {
      field.role = vocabulary.role;
      field.preference = static_cast<int>(at + (nested ? vocabulary.stems.size() : 0));
      return true;
    }
  }
  return false;
}

// `LATENCYMS`, where nothing sets the unit apart. A lone s would make `durations` seconds.
bool look_up_joined_unit(Field& field) {
  for (const std::string_view suffix : {"ns", "us", "ms", "millis", "micros", "nanos", "seconds"}) {
    if (!field.stem.ends_with(suffix)) continue;
    const std::string stem = field.stem.substr(0, field.stem.size() - suffix.size());
    if (look_up_role(field, stem, false)) {
      field.stem = stem;
      field.unit = parse_unit(suffix);
      return true;
    }
  }
  return false;
}

Role role_from_words(const std::vector<std::string>& words, bool has_unit) {
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return is_one_of(word, wanted); });
  };
  if (has_any({"timeout", "deadline", "interval", "uptime", "ttl", "backoff", "threshold", "budget",
               "limit", "timestamp", "ts", "epoch", "at"})) {
    return Role::setting;
  }
  return has_unit || has_any({"latency", "duration", "elapsed", "time"}) ? Role::timing
                                                                         : Role::other;
}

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

}  // namespace

Field::Field(std::string_view field_path) : path(field_path), name(field_path) {
  std::replace(name.begin(), name.end(), path_separator, '.');
  std::vector<std::string> words = words_of(name);
  unit = take_unit(words, name);
  stem = join(words, "");
  if (look_up_role(*this, stem, false) || (!unit && look_up_joined_unit(*this))) return;
  if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
    std::vector<std::string> leaf = words_of(name.substr(dot + 1));
    take_unit(leaf, name);
    if (look_up_role(*this, join(leaf, ""), true)) return;
  }
  role = role_from_words(words, unit.has_value());
}

bool Field::is_called(std::string_view typed) const {
  if (typed == name) return true;
  const std::string letters = join(words_of(typed), "");
  return !letters.empty() && letters == join(words_of(name), "");
}

bool Cell::is_missing() const {
  if (kind == Kind::number || text.size() > 4) return false;
  return text.empty() || (!is_digit(text.front()) &&
                          is_one_of(lowered(text), {"null", "none", "nil", "n/a", "na", "-"}));
}

std::optional<Number> Cell::as_number() const {
  return kind == Kind::number ? number : parse_number(trim(text));
}

std::optional<Number> Cell::as_duration(std::optional<Unit> unit) const {
  if (kind != Kind::number) return parse_duration(trim(text), unit);
  return unit ? to_microseconds(number, *unit) : std::nullopt;
}

std::optional<double> Cell::as_timestamp(std::optional<Unit> unit) const {
  if (const std::optional<Number> amount = as_number()) return timestamp_from_number(*amount, unit);
  return parse_timestamp(trim(text));
}

std::string Cell::as_text() const {
  return kind == Kind::number ? number_text(number) : std::string(text);
}

bool is_spreadsheet_error(std::string_view text) {
  if (text.size() < 3 || text.front() != '#') return false;
  const auto is_in_code = [](char c) { return is_upper(c) || c == '/' || c == '0'; };
  return is_one_of(text, {"#N/A", "#NV"}) ||
         ((text.back() == '!' || text.back() == '?') &&
          std::all_of(text.begin() + 1, text.end() - 1, is_in_code));
}

bool marks_failure(Role role, const Cell& cell) {
  if (cell.is_missing()) return false;
  if (const std::optional<Number> number = cell.as_number()) {
    const double code = number->as_real();
    if (role == Role::status) return code >= 400 && code < 600;
    if (role == Role::error && code == 200) return false;  // HTTP's OK, as an `error_code`.
    // `error=0.003` measures an error rather than reports one.
    if (role == Role::result || code != std::trunc(code)) return false;
    return (code == 0) == (role == Role::success);
  }
  const std::string word = lowered(cell.text);
  const bool says_no = is_one_of(word, {"false", "no", "f", "n"});
  switch (role) {
    case Role::failed:
    case Role::error:
      return !says_no && !denies_error(word) &&
             !is_one_of(word, {"<nil>", "[]", "{}", "nan", "<na>", "#n/a", "\\n", "undefined",
                               "(null)", "<null>", "<none>"});
    case Role::success:
      return says_no || says_failure(outcome_word(word));
    default:
      if (word.size() > 4 && is_digits(word.substr(0, 3)) && word[3] == ' ') {
        return role == Role::status && (word[0] == '4' || word[0] == '5');  // "503 Unavailable"
      }
      const std::string outcome = outcome_word(word);
      const bool is_status = role == Role::status || role == Role::grpc_status;
      return says_failure(outcome) || (is_status && is_failing_status(outcome));
  }
}

}  // namespace latdb
