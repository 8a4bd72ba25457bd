#include "ext/explain/field_survey.hpp"

#include <unordered_map>

#include "ext/slice/span_links.hpp"

namespace latdb::explain {
namespace {

constexpr std::size_t most_candidates = 64;
constexpr std::size_t most_times = 32;

// What the first samples show of one field.
struct Repetition {
  void add(const FieldColumn& column) {
    std::optional<std::int64_t> last;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column.forms[row] == FieldColumn::absent) continue;
      ++cells;
      commonest = std::max(commonest, ++distinct[column.json(row)]);
      if (!column.is_decimal(row)) continue;
      ++numbers;
      rises += !last || column.values[row] > *last ? 1U : 0U;
      last = column.values[row];
    }
  }

  // A size may not repeat either, but unlike a counter it does not keep rising.
  bool is_id(const std::string& name) const {
    constexpr std::size_t least_cells = 16;
    if (cells < least_cells || distinct.size() * 8 <= cells * 7) return false;
    return numbers * 2 < cells || rises * 10 > numbers * 9 || Field(name).role == Role::sample_id;
  }

  // As one user may be, among many who come once.
  bool has_common_value() const { return commonest >= 8 && commonest * 200 >= cells; }

  std::size_t cells = 0;
  std::size_t numbers = 0;
  std::size_t rises = 0;
  std::size_t commonest = 0;
  std::unordered_map<std::string, std::size_t> distinct;
};

// A list has no one value, and these signs would end the name in a condition.
bool can_be_named(const std::string& name) {
  return !name.empty() && name.find_first_of("[=<>") == std::string::npos && !name.ends_with('!') &&
         trim(name) == name && !contains(name, Condition::conjunction);
}

void sample_openings(RunContents& run, const std::set<std::string>& names,
                     std::map<std::string, Repetition>& fields) {
  const FieldFilter is_wanted = [&](const std::string& name) { return names.contains(name); };
  std::size_t rows = 0;
  // Small parts are read several at a time, which spares a cluster a query for each.
  const std::vector<RunContents::Part>& parts = run.parts();
  for (std::size_t next = 0; next < parts.size() && rows < Columns::block_rows;) {
    std::vector<Portion> openings;
    for (const std::size_t end = std::min({2 * next + 1, next + 100, parts.size()}); next < end;
         ++next)
      openings.push_back(run.opening(parts[next].id));
    run.read(openings, {.fields = is_wanted}, [&](std::int64_t, const Columns& samples) {
      if (rows >= Columns::block_rows) return;
      rows += samples.size();
      for (const auto& [name, column] : samples.fields) fields[name].add(column);
    });
  }
}

bool is_column_name(const std::string& name) {
  return is_series_column(name) || std::ranges::count(sample_column_names, name) > 0;
}

}  // namespace

IdKind id_kind_of(std::string_view name) {
  constexpr std::pair<std::string_view, IdKind> endings[] = {{"traceid", IdKind::trace},
                                                             {"traceparent", IdKind::trace},
                                                             {"requestid", IdKind::request},
                                                             {"reqid", IdKind::request},
                                                             {"correlationid", IdKind::request},
                                                             {"rayid", IdKind::request},
                                                             {"parentspanid", IdKind::parent},
                                                             {"parentid", IdKind::parent},
                                                             {"spanid", IdKind::span}};
  const std::vector<std::string> words = words_of(name);
  std::string last_words;
  IdKind found = IdKind::none;
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    last_words.insert(0, *word);
    for (const auto& [ending, kind] : endings) found = last_words == ending ? kind : found;
  }
  return found;
}

FieldSurvey survey_fields(std::span<Slicer* const> slicers) {
  FieldSurvey survey;
  std::vector<std::string> names{"name",      "seq_len", "failed",   "mem_read",
                                 "mem_write", "wall_us", "kernel_us"};
  std::set<std::string> seen(names.begin(), names.end());
  const auto add = [&](const std::string& name) {
    if (can_be_named(name) && seen.insert(name).second) names.push_back(name);
  };
  std::map<std::string, Repetition> repetitions;
  std::vector<std::string> of_extra;
  for (Slicer* const slicer : slicers) {
    RunContents& run = slicer->run();
    for (const RunContents::Part& part : run.parts()) {
      for (const auto& [label, value] : part.labels) add(label);
    }
    // Records with ever new keys have no end of names.
    constexpr std::size_t most_names = 256;
    std::size_t count = 0;
    std::vector<std::string> own = run.extra_names(
        RunContents::Extent::all,
        [&](const std::string& name) { return can_be_named(name) && ++count == most_names; });
    std::erase_if(own, std::not_fn(can_be_named));
    own.resize(std::min(own.size(), most_names));
    // Blocks and rows give them in different orders.
    std::ranges::sort(own);
    if (slicer == slicers.back()) sample_openings(run, {own.begin(), own.end()}, repetitions);
    std::ranges::move(own, std::back_inserter(of_extra));
  }
  const bool has_spans = std::ranges::any_of(slicers.back()->run().sources(), holds_spans);
  for (const std::string& name : of_extra) {
    // These repeat within a trace, and are no more a cause for that.
    const IdKind kind = id_kind_of(name);
    if (kind == IdKind::trace || kind == IdKind::span || (kind == IdKind::parent && has_spans))
      continue;
    const Repetition& repetition = repetitions[name];
    const bool is_id = repetition.is_id(name);
    if (!is_id || repetition.has_common_value()) add(is_column_name(name) ? "extra." + name : name);
    if (is_id && std::ranges::count(survey.ids, name) == 0) survey.ids.push_back(name);
  }

  // Of fields that cover the same samples the first is shown, and a host says more than its file.
  add("source");

  Slicer& last = *slicers.back();
  const RunField& metric = last.selector().metrics().front().field();
  for (const std::string& name : names) {
    if (survey.candidates.size() == most_candidates || survey.times.size() == most_times) {
      survey.left_out.push_back(name);
      continue;
    }
    const Measure measure(last.run(), name, "explain");
    const RunField& field = measure.field();
    const auto is_alike = [&](const std::string& other) {
      return differ_only_in_unit(Field(other), Field(name));
    };
    const bool is_metric =
        field.place == RunField::Place::column
            ? metric.is(field.column) ||
                  (field.is(SampleColumn::wall_us) && metric.place == RunField::Place::latency)
            : !field.extra.empty() && !metric.extra.empty() && is_alike(metric.extra);
    if (is_metric || !field.exists()) continue;
    if (!measure.is_time()) {
      survey.candidates.push_back(name);
    } else if (std::ranges::none_of(survey.times, is_alike)) {
      survey.times.push_back(name);
    }
  }
  return survey;
}

}  // namespace latdb::explain
