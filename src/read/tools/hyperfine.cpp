// hyperfine's --export-json:
//
//   {"results": [{"command": "gzip -1 f", "mean": 0.2, "times": [0.21, 0.19],
//                 "exit_codes": [0, 0], "parameters": {"level": "1"}}, ...]}

#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

bool is_hyperfine(const Input& input, const ReadOptions&) {
  const JsonOutline result = opening_document(input)["results"].first_element();
  return result.has({"command", "times"}) || result.has({"command", "mean", "stddev", "user"});
}

std::vector<Json> per_run_list(Json result, std::string_view key) {
  std::vector<Json> values;
  for (const Json value : elements_of(member(result, key))) values.push_back(value);
  return values;
}

// `occurrence` counts the results with this command and these parameters so far.
void map_hyperfine_result(ToolRecord& record, Json result, std::int64_t occurrence,
                          std::int64_t line) {
  const std::vector<Json> times = per_run_list(result, "times");
  const std::vector<Json> exit_codes = per_run_list(result, "exit_codes");
  const std::vector<Json> memory = per_run_list(result, "memory_usage_byte");
  for (std::size_t run = 0; run < times.size(); ++run) {
    record.start(line);
    record.name("command", string_of(member(result, "command")));
    for (const auto [key, value] : members_of(member(result, "parameters"))) {
      record.label(key, json_cell(value));
    }
    if (occurrence > 1) record.label("occurrence", number_cell(Number::integer(occurrence)));
    record.time("times", json_cell(times[run]), Unit::s);
    // hyperfine keeps only each command's mean of these.
    record.time("user", json_cell(member(result, "user")), Unit::s);
    record.time("system", json_cell(member(result, "system")), Unit::s);
    if (run < exit_codes.size()) {
      // Null stands for a signal.
      const Cell code = json_cell(exit_codes[run]);
      if (code.as_number() != Number::integer(0)) record.set_outcome(Outcome::failure);
      record.detail("exit_code", code);
    }
    if (run < memory.size()) record.detail("memory_usage_byte", json_cell(memory[run]));
    record.add();
  }
}

void read_hyperfine(Reading& reading) {
  ToolRecord record(reading, "times");
  if (record.is_value("user") || record.is_value("system")) {
    record.note_means("all the runs of a command");
  }
  reading.input.allow_records_of(limits::benchmark_bytes);
  std::map<std::string, std::int64_t> occurrences;
  read_results(reading, "results", [&](Json result, std::int64_t line) {
    const std::string command(string_of(member(result, "command")));
    if (elements_of(member(result, "times")).size() == 0) {
      return reading.note_of(
          command, "these have a summary but no times, which hyperfine --export-json records");
    }
    const std::int64_t occurrence =
        ++occurrences[command + json_cell(member(result, "parameters")).as_text()];
    map_hyperfine_result(record, result, occurrence, line);
  });
  record.finish();
}

}  // namespace

extern const Format hyperfine_format{"hyperfine", is_hyperfine, read_hyperfine};

}  // namespace latdb
