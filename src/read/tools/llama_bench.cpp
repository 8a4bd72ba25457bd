// llama-bench's -o json and -o jsonl. Each sample is one repetition of a test:
//
//   [{"model_type": "llama 1B", "n_threads": 8, "n_prompt": 512, "n_gen": 0, "avg_ns": 110,
//     "samples_ns": [100, 120]}, ...]

#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

struct LlamaTest {
  std::int64_t line = 0;
  StringMap members;
  std::vector<std::string> samples;
};

bool is_llama_setting(std::string_view key) {
  return !key.starts_with("avg_") && !key.starts_with("stddev_") &&
         !is_one_of(key, {"model_type", "model_size", "model_n_params", "n_prompt", "n_gen",
                          "n_depth", "test_time"});
}

void add_llama_test(ToolRecord& record, LlamaTest& test, const std::set<std::string>& swept) {
  StringMap& members = test.members;
  for (const std::string& sample : test.samples) {
    record.start(test.line);
    record.name("model_type", members["model_type"]);
    record.label("seq_len", text_cell(members["n_prompt"]));
    record.label("n_gen", text_cell(members["n_gen"]));
    if (members["n_depth"] != "0") record.label("n_depth", text_cell(members["n_depth"]));
    for (const std::string& setting : swept) record.label(setting, string_cell(members[setting]));
    record.date("test_time", string_cell(members["test_time"]));
    record.time("samples_ns", text_cell(sample), Unit::ns);
    // With a prompt, the time is that of both phases.
    const std::int64_t tokens =
        members["n_prompt"] == "0" ? parse_digits(members["n_gen"]).value_or(0) : 0;
    if (const std::optional<Number> time = parse_number(sample); time && tokens > 0)
      record.time("tpot",
                  number_cell(Number::narrowest(time->as_real() / static_cast<double>(tokens))),
                  Unit::ns);
    record.add();
  }
}

void read_llama_bench(Reading& reading) {
  ToolRecord record(reading, "samples_ns");
  std::vector<LlamaTest> tests;
  read_objects(reading, [&](Json result, std::int64_t line) {
    if (tests.size() == limits::series_per_file)
      reading.input.fail(
          line, "there are more tests than the limit of " + with_commas(limits::series_per_file));
    LlamaTest& test = tests.emplace_back(LlamaTest{line, {}, {}});
    for (const auto [key, value] : members_of(result)) {
      if (!value.is_array()) test.members.emplace(key, json_cell(value).as_text());
    }
    for (const Json sample : elements_of(member(result, "samples_ns")))
      test.samples.push_back(json_cell(sample).as_text());
    if (test.samples.empty()) reading.reject(line, "the test has no samples_ns");
  });
  // A setting tells series apart only if the file has several values of it.
  std::set<std::string> swept;
  StringMap& constant = reading.receipt.context;
  for (const LlamaTest& test : tests) {
    for (const auto& [key, value] : test.members) {
      if (is_llama_setting(key) && constant.emplace(key, value).first->second != value)
        swept.insert(key);
    }
  }
  for (const std::string& setting : swept) constant.erase(setting);
  for (LlamaTest& test : tests) add_llama_test(record, test, swept);
  record.finish();
}

}  // namespace

extern const Format llama_bench_format{
    "llama-bench", "llama-bench's JSON",
    [](const Input& input, const ReadOptions&) {
      return input.opens_with_mark("\"samples_ns\"") &&
             opens_with_object(input, [](JsonOutline test) {
               return test.has({"n_prompt", "n_gen", "samples_ns"});
             });
    },
    read_llama_bench};

}  // namespace latdb
