#include "src/read/sniff/latency_choice.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace latdb {
namespace {

// Fields that differ only in their unit, such as `latency_ms` on some lines and `latency_us` on
// others, are one candidate unless a record has both.
struct Candidate {
  const Field* field;
  std::vector<std::size_t> records;
};

std::vector<Candidate> candidates_in(const std::vector<Survey::Record>& records,
                                     const ReadOptions& options) {
  const std::string& time_field = options.time_field;
  std::vector<Candidate> candidates;
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> index_of_stem;
  for (std::size_t r = 0; r < records.size(); ++r) {
    std::map<std::string_view, std::size_t> repeats;
    for (std::size_t i = options.fixed_fields.size(); i < records[r].cells.size(); ++i) {
      const Field& field = (*records[r].fields)[i];
      if (!could_be_latency(field, records[r].cells[i]) ||
          (!time_field.empty() && field.is_called(time_field)))
        continue;
      const auto [entry, is_new] =
          index_of_stem.try_emplace({field.stem, repeats[field.stem]++}, candidates.size());
      if (is_new) candidates.push_back({&field, {}});
      candidates[entry->second].records.push_back(r);
    }
  }
  return candidates;
}

// A duration on a few lines of its own, such as `msg="loaded" elapsed=3s`, is chatter.
void drop_chatter(std::vector<Candidate>& candidates) {
  const std::vector<std::size_t> commonest =
      std::max_element(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
        return a.records.size() < b.records.size();
      })->records;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    const std::size_t count = candidate.records.size();
    return count * 2 < commonest.size() &&
           count <= std::max<std::size_t>(3, commonest.size() / 10) &&
           std::none_of(candidate.records.begin(), candidate.records.end(), [&](std::size_t r) {
             return std::binary_search(commonest.begin(), commonest.end(), r);
           });
  });
}

// Whether the numbers in the field called `name` never fall, as those of a clock.
bool only_rises(const std::vector<Survey::Record>& records, std::string_view name) {
  std::vector<double> values;
  for (const Survey::Record& record : records) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      if ((*record.fields)[i].name != name) continue;
      Cell cell = record.cells[i];
      std::string text(cell.text);
      std::replace(text.begin(), text.end(), ',', '.');
      cell.text = text;
      if (const auto value = cell.as_duration(Unit::us)) values.push_back(value->as_real());
    }
  }
  return values.size() >= 3 && values.front() < values.back() && std::ranges::is_sorted(values);
}

bool may_name_clock(const Field& field) {
  return field.role == Role::time ||
         is_one_of(field.stem, {"elapsed", "elapsedtime", "timeelapsed", "runtime", "offset"});
}

bool is_no_measurement(const Field& field) {
  const std::vector<std::string> words = words_of(field.name);
  return field.role == Role::setting ||
         (!words.empty() &&
          is_one_of(words.back(), {"id", "pid", "tid", "uid", "gid", "port", "version"}));
}

std::string summary_refusal(const std::vector<std::string>& statistics) {
  return fmt::format(
      "no samples: this is a summary, with {}. Percentiles cannot be worked out from statistics; "
      "record each operation's own time",
      listed(statistics));
}

// As sleepTime=1000ms in each of a log's lines about a retry. Fewer are judged at the file's end.
bool is_repeated_setting(const Candidate& candidate, const std::vector<Survey::Record>& records) {
  constexpr std::size_t many = 100;
  const Survey::Record& last = records[candidate.records.back()];
  if (candidate.field->role == Role::latency || candidate.records.size() < many ||
      last.origin.position.line < 5 * std::ssize(candidate.records))
    return false;
  const auto value_in = [&](const Survey::Record& record) {
    const auto field = std::ranges::find(*record.fields, candidate.field->stem, &Field::stem);
    return record.cells[static_cast<std::size_t>(field - record.fields->begin())].as_text();
  };
  return std::ranges::all_of(candidate.records,
                             [&](std::size_t r) { return value_in(records[r]) == value_in(last); });
}

}  // namespace

bool could_be_latency(const Field& field, const Cell& written) {
  if (field.is_rate) return false;
  // Which mark the file has is not yet known, and makes no difference here.
  std::optional<std::string> plain = plainly_spelled(written.text, DecimalMark::point);
  if (!plain) plain = plainly_spelled(written.text, DecimalMark::comma);
  Cell cell = written;
  if (plain) cell.text = *plain;
  switch (field.role) {
    case Role::latency:
      // `runtime=nodejs` and `lat=48.2` have other meanings.
      return field.unit || !is_one_of(field.stem, {"runtime", "lat"}) ||
             cell.as_duration(std::nullopt);
    case Role::timing:
    case Role::time: {
      const std::optional<Number> duration = cell.as_duration(field.unit.value_or(Unit::ns));
      constexpr double since_1970_us = 1e15;
      return duration && (field.unit ? duration->as_real() < since_1970_us
                                     : !cell.as_number() || !cell.as_timestamp(std::nullopt));
    }
    case Role::other:
      return cell.as_duration(std::nullopt) && cell.text.ends_with('s');
    default:
      return false;
  }
}

bool may_be_chosen(const Field& field, const Cell& cell) {
  const bool is_number = cell.kind == Cell::Kind::number || spells_quantity(cell.text);
  return is_number && field.role <= Role::kernel && !cell.as_timestamp(std::nullopt);
}

bool names_latency(const Field& field, const ReadOptions& options) {
  if (!options.value.empty()) return options.calls(field, options.value);
  return field.role == Role::latency || field.role == Role::time ||
         (field.role == Role::timing && field.unit);
}

std::optional<Field> choose_latency(const Survey& survey, const Reading& reading,
                                    const LogLines* log) {
  const std::vector<Survey::Record>& records = survey.records();
  const std::string& file = reading.input.name();
  std::vector<Candidate> candidates = candidates_in(records, reading.options);
  // One duration in a page of text, under a name that says nothing, is part of the text.
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return reading.receipt.skipped_lines > 0 && candidate.records.size() == 1 &&
           candidate.field->role == Role::other;
  });
  if (candidates.empty()) return survey.find("value");
  drop_chatter(candidates);
  std::vector<std::string> rivals;
  rivals.reserve(candidates.size());
  for (const Candidate& candidate : candidates) rivals.push_back(candidate.field->name);
  const auto is_plain = [](const Candidate& c) { return c.field->role == Role::latency; };
  const bool has_plain = std::ranges::any_of(candidates, is_plain);
  if (has_plain) std::erase_if(candidates, std::not_fn(is_plain));
  if (candidates.size() == 1) {
    const Field& field = *candidates.front().field;
    if (log != nullptr && is_repeated_setting(candidates.front(), records)) {
      const std::string cause = field.name + " has one value throughout, as a setting does";
      log->offer_regex(cause);
      throw Error("{}: no samples: {}", file, cause);
    }
    if (!may_name_clock(field) || !only_rises(records, field.name)) return field;
    for (const std::string_view vague : {"value", "lat"}) {
      if (const std::optional<Field> rival = survey.find(vague)) rivals.push_back(rival->name);
    }
    for (const std::string& rival : rivals) {
      if (only_rises(records, rival)) continue;
      throw Error(
          "{}: {} only rises, as a clock does, so {} could be the latency. Choose one with "
          "--value FIELD",
          file, field.name, rival);
    }
    return field;
  }

  std::vector<std::string> names;
  std::vector<std::string> statistics;
  for (const Candidate& candidate : candidates) {
    (candidate.field->is_statistic ? statistics : names).push_back(candidate.field->name);
  }
  if (!has_plain && log != nullptr) {
    log->offer_regex(statistics.size() > names.size()
                         ? ""
                         : "if the latency is among " + listed(names) + ", choose it with --value");
  }
  if (statistics.size() > names.size()) throw Error("{}: {}", file, summary_refusal(statistics));
  if (names.size() == 1) {
    throw Error(
        "{0}: {1} could be the latency, or a part of a summary with {2}. If it is one "
        "operation's time, pass --value {3}",
        file, names.front(), listed(statistics), as_shell_word(names.front()));
  }
  throw Error("{}: several fields could be the latency: {}. Choose one with --value FIELD", file,
              listed(names));
}

std::string why_no_latency(const Survey& survey) {
  if (survey.records().empty()) return "no samples: the file has no records";
  std::vector<std::string> numbers;
  std::vector<std::string> statistics;
  std::vector<std::string> rates;
  std::set<std::string_view> seen;
  std::map<std::string_view, std::string> first_values;
  const bool is_log =
      survey.records().back().origin.position.line > 2 * std::ssize(survey.records()) + 2;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const Field& field = (*record.fields)[i];
      if (!may_be_chosen(field, record.cells[i])) continue;
      // In a log, a number that never changes is one of its settings.
      const std::string value = record.cells[i].as_text();
      if (is_log && first_values.try_emplace(field.name, value).first->second == value) continue;
      if (!seen.insert(field.name).second || is_no_measurement(field)) continue;
      (field.is_rate ? rates : field.is_statistic ? statistics : numbers).push_back(field.name);
    }
  }
  if (statistics.size() > 1) return summary_refusal(statistics);
  std::string cause =
      "no samples: no field looks like a latency. The fields are " + listed(survey.names());
  if (!rates.empty()) return fmt::format("{}; {} is a rate, not a time", cause, rates.front());
  if (numbers.empty()) return cause + ", and none holds a time";
  return fmt::format(
      "{}. If {}{} is one operation's time, choose it with --value FIELD, and its unit with --unit",
      cause, numbers.size() > 1 ? "one of " : "", listed(numbers));
}

}  // namespace latdb
