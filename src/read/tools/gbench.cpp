// Google Benchmark's JSON:
//
//   {"context": {...}, "benchmarks": [{"name": "BM_Sort/1024", "run_type": "iteration",
//    "iterations": 1980, "real_time": 1.4e4, "cpu_time": 1.4e4, "time_unit": "ns"}, ...]}

#include <algorithm>
#include <set>

#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

bool is_gbench(const Input& input, const ReadOptions&) {
  const JsonOutline document = opening_document(input);
  const JsonOutline rows = document["benchmarks"];
  return rows.first_element().has({"name", "real_time", "cpu_time"}) ||
         (rows && document["context"].has({"num_cpus", "library_build_type"}));
}

// Before version 1.5 only the name told.
bool is_aggregate_row(Json row) {
  const std::string_view type = string_of(member(row, "run_type"));
  if (!member(row, "aggregate_name").is_null()) return true;
  if (!type.empty()) return type == "aggregate";
  const std::string_view name = string_of(member(row, "name"));
  return is_one_of(name.substr(std::min(name.rfind('_'), name.size())),
                   {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"});
}

// "BM_Attend/seq_len:128/heads:8/repeats:10" has two parameters and a setting.
void label_named_arguments(ToolRecord& record, std::string_view name) {
  for (const std::string_view part :
       split(name.substr(std::min(name.find('/'), name.size())), '/')) {
    const std::size_t colon = part.find(':');
    if (colon == 0 || colon == std::string_view::npos) continue;
    const std::string_view key = part.substr(0, colon);
    const std::string_view value = part.substr(colon + 1);
    if (parse_number(value) &&
        !is_one_of(key, {"iterations", "repeats", "min_time", "min_warmup_time"})) {
      record.label(key, text_cell(value));
    }
  }
}

// Numbers the benchmarks of one execution that were registered under the same name.
class Namesakes {
 public:
  std::int64_t occurrence_of(Json row, const StringMap& context) {
    const auto date = context.find("date");
    if (date != context.end() && std::exchange(date_, date->second) != date->second) seen_.clear();
    auto& indexes = seen_[std::string(string_of(member(row, "name")))];
    const std::pair index(integer_of(member(row, "family_index")).value_or(0),
                          integer_of(member(row, "per_family_instance_index")).value_or(0));
    return indexes.try_emplace(index, std::ssize(indexes) + 1).first->second;
  }

 private:
  std::string date_;  // Of the execution.
  std::map<std::string, std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t>> seen_;
};

void map_gbench_row(Reading& reading, ToolRecord& record, Json row, std::int64_t occurrence,
                    std::int64_t line) {
  const std::string_view unit_text = string_of(member(row, "time_unit"));
  const std::optional<Unit> unit = unit_text.empty() ? Unit::ns : parse_unit(unit_text);
  if (!unit) return reading.reject(line, "time_unit " + in_quotes(unit_text) + " is not a unit");
  const bool has_failed = is_true(member(row, "error_occurred"));
  const std::string_view name = string_of(member(row, "name"));

  record.start(line);
  if (has_failed) record.set_outcome(Outcome::undone);
  record.name("name", name);
  record.offer("family", name.substr(0, name.find('/')));
  label_named_arguments(record, name);
  record.occurrence(occurrence);
  for (const auto [key, value] : members_of(row)) {
    if (is_one_of(key, {"name", "run_name", "run_type", "time_unit", "error_occurred",
                        "family_index", "per_family_instance_index", "repetitions"})) {
      continue;
    }
    const Cell cell = json_cell(value);
    if (key == "real_time" || key == "cpu_time") {
      record.time(key, has_failed ? Cell() : cell, *unit);
    } else if (is_one_of(key,
                         {"iterations", "threads", "repetition_index", "label", "error_message"})) {
      record.detail(key, cell);
    } else {
      record.counter(key, cell);
    }
  }
  record.add();
  if (!has_failed && json_cell(member(row, "iterations")).as_number() > Number::integer(1)) {
    reading.note_means("a repetition's iterations");
  }
}

void read_gbench(Reading& reading) {
  ToolRecord record(reading, "real_time");
  std::int64_t aggregates = 0;
  std::int64_t repetitions = 0;
  std::set<std::string> repeated;
  std::set<std::string> summed_up;
  Namesakes namesakes;
  read_results(reading, "benchmarks", [&](Json row, std::int64_t line) {
    if (is_aggregate_row(row)) {
      ++aggregates;
      // Complexities are a family's, and have no repetitions of their own.
      const std::string_view name = string_of(member(row, "name"));
      const std::string_view run_name = string_of(member(row, "run_name"));
      if (!name.ends_with("_BigO") && !name.ends_with("_RMS"))
        summed_up.emplace(run_name.empty() ? name.substr(0, name.rfind('_')) : run_name);
    } else if (is_true(member(row, "skipped"))) {
      reading.note(in_quotes(string_of(member(row, "name"))) +
                   " skipped itself and has no samples");
    } else {
      repetitions += is_true(member(row, "error_occurred")) ? 0 : 1;
      repeated.emplace(string_of(member(row, "name")));
      map_gbench_row(reading, record, row, namesakes.occurrence_of(row, reading.receipt.context),
                     line);
    }
  });
  if (aggregates > 0 && repetitions == 0) {
    throw Error(
        "{}: no samples: the file holds only Google Benchmark's aggregates. Record each repetition "
        "by leaving out --benchmark_report_aggregates_only and ReportAggregatesOnly(); "
        "--benchmark_display_aggregates_only shortens the console output alone",
        reading.input.name());
  }
  if (aggregates > 0) {
    reading.note(counted(aggregates, "aggregate row") + " (mean, median and the like) left out");
  }
  for (const std::string& name : summed_up) {
    if (repeated.contains(name)) continue;
    reading.note_of(
        name, "these have only aggregates, as after ReportAggregatesOnly(), and so no samples");
  }
  rename_context(reading, "host_name", "host");
  record.finish();
}

}  // namespace

extern const Format gbench_format{"gbench", "Google Benchmark's JSON", is_gbench, read_gbench};

}  // namespace latdb
