// pytest-benchmark's JSON:
//
//   {"machine_info": {...}, "benchmarks": [{"fullname": "test_a.py::test_dump[100]",
//    "params": {"rows": 100}, "stats": {"data": [5.8e-05, ...], "iterations": 1}}, ...]}

#include "src/read/format.hpp"
#include "src/read/map/names.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

bool is_pytest_benchmark(const Input& input, const ReadOptions&) {
  const JsonOutline document = opening_document(input);
  return document.has({"machine_info", "benchmarks"}) ||
         document["benchmarks"].first_element().has({"fullname", "stats"});
}

// An object or a long text makes no label. The test's id, in its name, tells such cases apart.
StringMap labels_from_params(Json params) {
  constexpr std::size_t longest = 100;
  StringMap labels;
  for (const auto [key, value] : members_of(params)) {
    const std::string text = json_cell(value).as_text();
    if (text.size() <= longest && text.find("UNSERIALIZABLE[") == std::string::npos) {
      labels[std::string(key)] = without_addresses(text);
    }
  }
  return labels;
}

void map_pytest_rounds(Reading& reading, ToolRecord& record, Json test, std::int64_t line) {
  const std::string_view name = string_of(member(test, "fullname"));
  const Json stats = member(test, "stats");
  const simdjson::dom::array rounds = elements_of(member(stats, "data"));
  if (rounds.size() == 0) {
    return reading.note_of(name,
                           "pytest-benchmark saved summaries without their rounds, which "
                           "--benchmark-json=FILE or --benchmark-save-data records");
  }
  const StringMap labels = labels_from_params(member(test, "params"));
  const Json iterations = member(stats, "iterations");
  if (json_cell(iterations).as_number() > Number::integer(1)) {
    reading.note(
        "values with iterations above 1 are means over a round, so their p99 is not one "
        "operation's p99");
  }
  for (const Json round : rounds) {
    record.start(line);
    record.name("fullname", name);
    record.offer("name", string_of(member(test, "name")));
    for (const auto& [key, text] : labels) record.label(key, string_cell(text));
    record.time("data", json_cell(round), Unit::s);
    record.detail("iterations", json_cell(iterations));
    record.detail("group", json_cell(member(test, "group")));
    for (const auto [key, value] : members_of(member(test, "extra_info"))) {
      if (!value.is_array() && !value.is_object()) record.counter(key, json_cell(value));
    }
    record.add();
  }
}

void read_pytest_benchmark(Reading& reading) {
  ToolRecord record(reading, "data");
  reading.input.allow_records_of(limits::benchmark_bytes);
  read_results(reading, "benchmarks", [&](Json test, std::int64_t line) {
    map_pytest_rounds(reading, record, test, line);
  });
  rename_context(reading, "machine_info.node", "host");
  rename_context(reading, "commit_info.id", "commit");
  rename_context(reading, "datetime", "date");
  record.finish();
}

}  // namespace

extern const Format pytest_benchmark_format{"pytest-benchmark", "pytest-benchmark's JSON",
                                            is_pytest_benchmark, read_pytest_benchmark};

}  // namespace latdb
