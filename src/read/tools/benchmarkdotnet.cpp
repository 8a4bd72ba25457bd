// BenchmarkDotNet's JSON, full or brief. Each value is an iteration's nanoseconds for an operation:
//
//   {"Title": "t", "Benchmarks": [{"DisplayInfo": "Text.Parse: DefaultJob [N=10]", "Type": "Text",
//     "Method": "Parse", "Parameters": "N=10", "Statistics": {"OriginalValues": [20.5, 21.5]}}]}

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

// A job that has no name gets a made-up one, such as Job-XKQWPA, before its settings.
std::string_view dotnet_job(Json benchmark) {
  std::string_view job = string_of(member(benchmark, "DisplayInfo"));
  const std::string title = fmt::format("{}: ", string_of(member(benchmark, "MethodTitle")));
  const std::size_t start = job.find(title);
  job = start == std::string_view::npos ? "" : job.substr(start + title.size());
  job = job.substr(0, job.find(" ["));
  if (job.starts_with("Job-") && job.ends_with(')'))
    return job.substr(job.find('(') + 1, job.size() - job.find('(') - 2);
  return job == "DefaultJob" ? "" : job.substr(0, job.find('('));
}

std::string dotnet_name(Json benchmark) {
  std::string name;
  for (const char* const key : {"Namespace", "Type", "Method"}) {
    const std::string_view part = string_of(member(benchmark, key));
    if (!part.empty()) (name += name.empty() ? "" : ".") += part;
  }
  return name;
}

// `occurrence` counts the benchmarks with this name, job and parameters so far. Jobs may share a
// name, and arguments that are objects all show as their type.
void start_dotnet_sample(ToolRecord& record, Json benchmark, std::int64_t occurrence,
                         std::int64_t line) {
  record.start(line);
  record.name("name", dotnet_name(benchmark));
  record.occurrence(occurrence);
  record.label("job", string_cell(dotnet_job(benchmark)));
  const std::string_view parameters = string_of(member(benchmark, "Parameters"));
  const std::vector<std::string_view> pairs = split(parameters, '&');
  const auto is_pair = [](std::string_view pair) {
    return pair.find('=') != std::string_view::npos;
  };
  // A value may have an & of its own.
  if (!std::ranges::all_of(pairs, is_pair))
    return record.label("parameters", string_cell(parameters));
  for (const std::string_view pair : pairs)
    record.label(pair.substr(0, pair.find('=')), string_cell(pair.substr(pair.find('=') + 1)));
}

// Old versions lack OriginalValues, but have the measurements that they come from.
std::vector<std::string> dotnet_values(Json benchmark) {
  std::vector<std::string> values;
  for (const Json value : elements_of(member(member(benchmark, "Statistics"), "OriginalValues")))
    values.push_back(json_cell(value).as_text());
  if (!values.empty()) return values;
  for (const Json iteration : elements_of(member(benchmark, "Measurements"))) {
    const std::optional<Number> total = json_cell(member(iteration, "Nanoseconds")).as_number();
    const auto operations =
        static_cast<double>(integer_of(member(iteration, "Operations")).value_or(0));
    if (string_of(member(iteration, "IterationStage")) == "Result" ||
        string_of(member(iteration, "IterationMode")) == "Result")
      values.push_back(total && operations > 0
                           ? number_text(Number::narrowest(total->as_real() / operations))
                           : "NaN");
  }
  return values;
}

void read_benchmarkdotnet(Reading& reading) {
  ToolRecord record(reading, "OriginalValues");
  reading.input.allow_records_of(limits::benchmark_bytes);
  std::map<std::string, std::int64_t> occurrences;
  read_results(reading, "Benchmarks", [&](Json benchmark, std::int64_t line) {
    const std::int64_t occurrence =
        ++occurrences[fmt::format("{}\n{}\n{}", dotnet_name(benchmark), dotnet_job(benchmark),
                                  string_of(member(benchmark, "Parameters")))];
    const Json statistics = member(benchmark, "Statistics");
    if (statistics.is_null()) {
      start_dotnet_sample(record, benchmark, occurrence, line);
      record.set_outcome(Outcome::undone);
      return record.add();
    }
    const std::vector<std::string> values = dotnet_values(benchmark);
    if (values.empty()) {
      return reading.note_of(
          string_of(member(benchmark, "Method")),
          "these have only statistics, where --exporters fulljson has their values");
    }
    reading.note_means("an iteration's operations");
    reading.note(
        "BenchmarkDotNet leaves out the iterations that it takes for outliers, unless run with "
        "--outliers DontRemove");
    for (const std::string& value : values) {
      start_dotnet_sample(record, benchmark, occurrence, line);
      record.time("OriginalValues", text_cell(value), Unit::ns);
      record.detail("bytes_allocated",
                    json_cell(member(member(benchmark, "Memory"), "BytesAllocatedPerOperation")));
      record.add();
    }
  });
  record.finish();
}

}  // namespace

extern const Format benchmarkdotnet_format{
    "benchmarkdotnet", "BenchmarkDotNet's JSON",
    [](const Input& input, const ReadOptions&) {
      return opening_document_with(input, "\"Benchmarks\"")["Benchmarks"].first_element().has(
          {"Method", "Statistics"});
    },
    read_benchmarkdotnet};

}  // namespace latdb
