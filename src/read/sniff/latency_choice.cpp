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

std::string summary_refusal(const std::vector<std::string>& statistics) {
  return fmt::format(
      "no samples: this is a summary, with {}. Percentiles cannot be worked out from statistics; "
      "record each operation's own time",
      listed(statistics));
}

// "12.5ms", "12.5 ms" or "<0.000020>", but no clock time and no value of a key=value pair.
bool has_time_in_words(std::string_view line) {
  std::vector<std::string_view> words;
  split_words(line, words);
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i].substr(0, words[i].find_last_not_of(")]>,;.") + 1);
    word.remove_prefix(std::min(word.find_first_not_of("([<"), word.size()));
    if (word.find(':') != std::string_view::npos || !parse_duration(word, Unit::s)) continue;
    const bool has_unit = !parse_number(word) || (i + 1 < words.size() && parse_unit(words[i + 1]));
    if (has_unit || word.find('.') != std::string_view::npos) return true;
  }
  return false;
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
                                    const std::string& prose) {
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

  if (!has_plain && !prose.empty()) throw Error("{}: no samples: {}", file, regex_advice(prose));
  std::vector<std::string> names;
  std::vector<std::string> statistics;
  for (const Candidate& candidate : candidates) {
    (candidate.field->is_statistic ? statistics : names).push_back(candidate.field->name);
  }
  if (statistics.size() > names.size()) throw Error("{}: {}", file, summary_refusal(statistics));
  if (names.size() == 1) {
    throw Error(
        "{0}: {1} could be the latency, or a part of a summary with {2}. If it is one "
        "operation's time, pass --value {1}",
        file, names.front(), listed(statistics));
  }
  throw Error("{}: several fields could be the latency: {}. Choose one with --value FIELD", file,
              listed(names));
}

std::string why_no_latency(const Survey& survey, const std::string& prose) {
  if (survey.records().empty()) return "no samples: the file has no records";
  if (!prose.empty()) return "no samples: " + regex_advice(prose);
  std::vector<std::string> numbers;
  std::vector<std::string> statistics;
  std::vector<std::string> rates;
  std::set<std::string_view> seen;
  for (const Survey::Record& record : survey.records()) {
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      const Field& field = (*record.fields)[i];
      if (!may_be_chosen(field, record.cells[i]) || !seen.insert(field.name).second) continue;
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

std::string prose_with_time(const Input& input) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  const auto is_prose = [](std::string_view line) {
    return line.find(' ') != std::string_view::npos && std::ranges::any_of(line, is_letter) &&
           has_time_in_words(line.substr(0, 4096));
  };
  const auto count = std::ranges::count_if(lines, is_prose);
  if (count == 0 || count * 5 < std::ssize(lines)) return {};
  return std::string(*std::ranges::find_if(lines, is_prose));
}

std::string regex_advice(std::string_view prose) {
  return fmt::format(
      "its numbers stand among words, as in {}. If each such line has one operation's time, match "
      "it with --regex, such as --regex 'took (?P<latency>[0-9.]+ ?ms)'",
      in_quotes(prose));
}

}  // namespace latdb
