// hyperfine's --export-json:
//
//   {"results": [{"command": "gzip -1 f", "mean": 0.2, "times": [0.21, 0.19],
//                 "exit_codes": [0, 0], "parameters": {"level": "1"}}, ...]}
//
// From version 2, a result has an object for each run:
//
//   {"command": "gzip -1 f", "name": "fast", "parameters": {"level": {"value": "1"}},
//    "measurements": [{"time_wall_clock": {"value": 0.21, "unit": "second"}, "exit_code": 0}]}

#include <cmath>

#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

bool is_hyperfine(const Input& input, const ReadOptions&) {
  const JsonOutline result = opening_document(input)["results"].first_element();
  return result.has({"command", "times"}) || result.has({"command", "mean", "stddev", "user"}) ||
         (result.has({"command"}) &&
          result["measurements"].first_element().has({"time_wall_clock"}));
}

std::string_view hyperfine_name(Json result) {
  return string_of(member(result, member(result, "name").is_string() ? "name" : "command"));
}

// `occurrence` counts the results with this command and these parameters so far.
void start_hyperfine_run(ToolRecord& record, Json result, std::int64_t occurrence,
                         std::int64_t line) {
  record.start(line);
  record.name("command", hyperfine_name(result));
  for (const auto [key, value] : members_of(member(result, "parameters"))) {
    record.label(key, json_cell(value.is_object() ? member(value, "value") : value));
  }
  record.occurrence(occurrence);
}

// Null stands for a signal.
void describe_exit(ToolRecord& record, Json exit_code) {
  const Cell code = json_cell(exit_code);
  if (code.as_number() != Number::integer(0)) record.set_outcome(Outcome::failure);
  record.detail("exit_code", code);
}

// From the user and system times, in seconds.
void add_cpu_time(ToolRecord& record, Json user, Json system) {
  const std::optional<Number> in_user = json_cell(user).as_number();
  const std::optional<Number> in_system = json_cell(system).as_number();
  if (!in_user || !in_system) return;
  const double nanoseconds = std::round((in_user->as_real() + in_system->as_real()) * 1e9);
  record.time("cpu_time", number_cell(Number::narrowest(nanoseconds)), Unit::ns);
}

// The fields have the names of the first version, so that runs of both compare.
void describe_measurement(Reading& reading, ToolRecord& record, Json measurement,
                          std::int64_t line) {
  for (const auto [key, measure] : members_of(measurement)) {
    const Cell value = json_cell(member(measure, "value"));
    if (key == "exit_code") {
      describe_exit(record, measure);
    } else if (!key.starts_with("time_")) {
      record.detail(key == "memory_peak_resident" ? "memory_usage_byte" : key, value);
    } else if (const std::optional<Unit> unit = parse_unit(string_of(member(measure, "unit")))) {
      record.time(key == "time_wall_clock" ? "times" : key.substr(5), value, *unit);
    } else {
      reading.input.fail(line, fmt::format("{} has no unit of time", in_quotes(key)));
    }
  }
  const Json user = member(measurement, "time_user");
  if (parse_unit(string_of(member(user, "unit"))) == Unit::s)
    add_cpu_time(record, member(user, "value"),
                 member(member(measurement, "time_system"), "value"));
}

void map_hyperfine_times(ToolRecord& record, Json result, std::int64_t occurrence,
                         std::int64_t line) {
  const std::vector<Json> times = list_of(member(result, "times"));
  const std::vector<Json> exit_codes = list_of(member(result, "exit_codes"));
  const std::vector<Json> memory = list_of(member(result, "memory_usage_byte"));
  for (std::size_t run = 0; run < times.size(); ++run) {
    start_hyperfine_run(record, result, occurrence, line);
    record.time("times", json_cell(times[run]), Unit::s);
    // hyperfine keeps only each command's mean of these.
    record.time("user", json_cell(member(result, "user")), Unit::s);
    record.time("system", json_cell(member(result, "system")), Unit::s);
    // The gate would take copies of one mean for so many runs that agree.
    if (run == 0) add_cpu_time(record, member(result, "user"), member(result, "system"));
    if (run < exit_codes.size()) describe_exit(record, exit_codes[run]);
    if (run < memory.size()) record.detail("memory_usage_byte", json_cell(memory[run]));
    record.add();
  }
}

void read_hyperfine(Reading& reading) {
  ToolRecord record(reading, "times");
  reading.input.allow_records_of(limits::benchmark_bytes);
  std::map<std::string, std::int64_t> occurrences;
  read_results(reading, "results", [&](Json result, std::int64_t line) {
    const std::string command(hyperfine_name(result));
    const simdjson::dom::array measurements = elements_of(member(result, "measurements"));
    if (measurements.size() == 0 && (record.is_value("user") || record.is_value("system")))
      reading.note_means("all the runs of a command");
    if (measurements.size() == 0 && elements_of(member(result, "times")).size() == 0) {
      return reading.note_of(
          command, "these have a summary but no times, which hyperfine --export-json records");
    }
    const std::int64_t occurrence =
        ++occurrences[command + json_cell(member(result, "parameters")).as_text()];
    map_hyperfine_times(record, result, occurrence, line);
    for (const Json measurement : measurements) {
      start_hyperfine_run(record, result, occurrence, line);
      describe_measurement(reading, record, measurement, line);
      record.add();
    }
  });
  record.finish();
}

}  // namespace

extern const Format hyperfine_format{"hyperfine", "hyperfine's JSON", is_hyperfine, read_hyperfine};

}  // namespace latdb
