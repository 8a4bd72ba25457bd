#include "ext/values/field.hpp"

#include <algorithm>
#include <vector>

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

bool names_statistic(std::string_view word) {
  return (word.size() > 2 && word[0] == 'p' && is_digits(word.substr(1))) ||
         is_one_of(word, {"mean", "avg", "average", "median", "min", "minimum", "max", "maximum",
                          "std", "stddev", "stdev", "percentile"});
}

// `latency_min` is a minimum.
std::optional<Unit> take_unit(std::vector<std::string>& words, std::string_view name) {
  if (words.empty() || is_one_of(words.back(), {"min", "h"})) return std::nullopt;
  const std::optional<Unit> unit = parse_unit(words.back());
  if (!unit || names_rate(words, name)) return std::nullopt;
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

}  // namespace

bool names_rate(const std::vector<std::string>& words, std::string_view name) {
  if (words.size() < 2 || !parse_unit(words.back())) return false;
  const std::string& before = words[words.size() - 2];
  // Where a name cannot have a slash, `tok_s` stands for tok/s. No rule tells that from `queue_s`.
  const bool is_counted =
      is_one_of(words.back(), {"s", "sec"}) &&
      is_one_of(before, {"tok",   "toks", "tokens", "req", "reqs", "requests", "ops",
                         "msgs",  "rows", "items",  "it",  "img",  "images",   "samples",
                         "bytes", "kb",   "mb",     "gb",  "kib",  "mib",      "gib"});
  return is_counted || before == "per" || lowered(name).ends_with("/" + words.back());
}

Field::Field(std::string_view field_path, Declared declaration)
    : path(field_path), name(field_path), declared(declaration) {
  std::replace(name.begin(), name.end(), path_separator, '.');
  std::vector<std::string> words = words_of(name);
  is_statistic = std::ranges::any_of(words, names_statistic);
  is_rate = names_rate(words, name) ||
            is_one_of(name, {"B/op", "allocs/op", "allocs_per_iter", "max_bytes_used"});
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
  if (typed == name || (typed == alias && !alias.empty())) return true;
  const std::string letters = join(words_of(typed), "");
  return !letters.empty() && letters == join(words_of(name), "");
}

bool Field::is_called_with_any_unit(std::string_view typed) const {
  return is_called(typed) || (unit && Field(stem).is_called(typed)) ||
         (is_peak_memory() && words_of(typed) == words_of("peak_memory"));
}

std::optional<Unit> Field::time_unit() const {
  const std::size_t slash = name.rfind('/');
  if (is_rate || unit || slash == std::string::npos) return unit;
  return Field(std::string_view(name).substr(0, slash)).unit;
}

bool Field::is_cpu_time() const {
  if (!stem.starts_with("cpu")) return false;
  const Field amount(
      std::string_view(name).substr(0, name.ends_with("/op") ? name.size() - 3 : name.size()));
  return amount.stem == "cputime" || (amount.stem == "cpu" && amount.unit);
}

bool Field::is_peak_memory() const {
  constexpr std::string_view start = "peakmemory";
  return stem.starts_with(start) && is_one_of(std::string_view(stem).substr(start.size()),
                                              {"", "bytes", "kb", "kib", "mb", "mib", "gb", "gib"});
}

bool lists_attempts(std::string_view name) {
  return name.starts_with("upstream_") || is_one_of(name, {"uct", "uht", "urt"});
}

}  // namespace latdb
