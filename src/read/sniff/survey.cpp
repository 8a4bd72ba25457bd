#include "src/read/sniff/survey.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "src/limits.hpp"

namespace latdb {
namespace {

// Fields that differ only in their unit, such as `latency_ms` on some lines and `latency_us` on
// others, are one candidate unless a record has both.
struct Candidate {
  const Field* field;
  std::vector<std::size_t> records;
};

std::vector<Candidate> candidates_in(const std::vector<Survey::Record>& records) {
  std::vector<Candidate> candidates;
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> index_of_stem;
  for (std::size_t r = 0; r < records.size(); ++r) {
    std::map<std::string_view, std::size_t> repeats;
    for (std::size_t i = 0; i < records[r].cells.size(); ++i) {
      const Field& field = (*records[r].fields)[i];
      if (!could_be_latency(field, records[r].cells[i])) continue;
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

}  // namespace

bool could_be_latency(const Field& field, const Cell& written) {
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

bool names_latency(const Field& field, const ReadOptions& options) {
  if (!options.value.empty()) return field.is_called(options.value);
  return field.role == Role::latency || field.role == Role::time ||
         (field.role == Role::timing && field.unit);
}

void Survey::add(std::shared_ptr<const Fields> fields, std::span<const Cell> cells,
                 Position position) {
  records_.push_back({std::move(fields), {cells.begin(), cells.end()}, position});
  for (Cell& cell : records_.back().cells) {
    cell.text = texts_.emplace_back(cell.text);
    bytes_ += cell.text.size() + sizeof(Field);
  }
  for (const Field& field : *records_.back().fields) bytes_ += field.path.size();
}

bool Survey::is_full() const { return records_.size() >= 1000 || bytes_ >= 16 * limits::mebibyte; }

void Survey::clear() { *this = Survey(); }

std::optional<Field> Survey::find(std::string_view typed) const {
  std::optional<Field> similar;
  const Fields* previous = nullptr;
  for (const Record& record : records_) {
    if (std::exchange(previous, record.fields.get()) == record.fields.get()) continue;
    for (const Field& field : *record.fields) {
      if (field.name == typed) return field;
      if (!similar && field.is_called(typed)) similar = field;
    }
  }
  return similar;
}

std::optional<Field> Survey::choose_latency(const std::string& file, bool has_chatter) const {
  std::vector<Candidate> candidates = candidates_in(records_);
  // One duration in a page of text, under a name that says nothing, is part of the text.
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return has_chatter && candidate.records.size() == 1 && candidate.field->role == Role::other;
  });
  if (candidates.empty()) return std::nullopt;
  drop_chatter(candidates);
  std::vector<std::string> rivals;
  rivals.reserve(candidates.size());
  for (const Candidate& candidate : candidates) rivals.push_back(candidate.field->name);
  const auto is_plain = [](const Candidate& c) { return c.field->role == Role::latency; };
  if (std::any_of(candidates.begin(), candidates.end(), is_plain)) {
    std::erase_if(candidates, std::not_fn(is_plain));
  }
  if (candidates.size() == 1) {
    const Field& field = *candidates.front().field;
    if (!may_name_clock(field) || !only_rises(records_, field.name)) return field;
    for (const std::string_view vague : {"value", "lat"}) {
      if (const std::optional<Field> rival = find(vague)) rivals.push_back(rival->name);
    }
    for (const std::string& rival : rivals) {
      if (only_rises(records_, rival)) continue;
      throw Error(
          "{}: {} only rises, as a clock does, so {} could be the latency. Choose one with "
          "--value FIELD",
          file, field.name, rival);
    }
    return field;
  }

  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const Candidate& candidate : candidates) names.push_back(candidate.field->name);
  throw Error("{}: several fields could be the latency: {}. Choose one with --value FIELD", file,
              listed(names));
}

std::optional<std::string> Survey::find_finer_name(const Field& name) const {
  // To a logger, `name` is the program's, and the request has a path.
  const auto could_name = [&](const Field& field) {
    return field.role == Role::name ||
           (name.stem == "name" && (field.stem.ends_with("url") || field.stem.ends_with("path") ||
                                    field.stem.ends_with("route")));
  };
  std::map<std::pair<std::string, std::string_view>, std::string> first_values;
  for (const Record& record : records_) {
    const Fields& fields = *record.fields;
    const auto named = std::ranges::find(fields, name.path, &Field::path);
    if (named == fields.end()) continue;
    const Cell& series = record.cells[static_cast<std::size_t>(named - fields.begin())];
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].path == name.path || !could_name(fields[i])) continue;
      const std::string value = record.cells[i].as_text();
      if (first_values.try_emplace({series.as_text(), fields[i].name}, value).first->second !=
          value) {
        return fields[i].name;
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> Survey::names() const {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Record& record : records_) {
    for (const Field& field : *record.fields) {
      if (seen.insert(field.name).second) names.push_back(field.name);
    }
  }
  return names;
}

}  // namespace latdb
