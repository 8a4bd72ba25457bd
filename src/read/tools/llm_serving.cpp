// The detailed results of vLLM's and SGLang's serving benchmarks. Each array has an element for
// each request, the failed too, and the times are in seconds:
//
//   {"model_id": "m", "input_lens": [8, 8], "output_lens": [3, 0], "ttfts": [0.2, 0.0],
//    "itls": [[0.01, 0.02], []], "errors": ["", "refused"]}

#include "src/read/format.hpp"
#include "src/read/tools/token_times.hpp"
#include "src/read/tools/tool_json.hpp"

namespace latdb {
namespace {

bool is_serving_result(const Input& input, std::string_view own_key) {
  return opening_document_with(input, "\"completed\"").has({"completed", own_key, "input_lens"});
}

class ServingReader {
 public:
  explicit ServingReader(Reading& reading)
      : reading_(reading),
        record_(reading, "latency"),
        reads_one_array_(is_one_of(reading.options.value, {"ttfts", "latencies"})) {}

  void read() {
    reading_.input.allow_records_of(limits::document_bytes);
    read_objects(reading_, [this](Json result, std::int64_t line) { read_result(result, line); });
    record_.finish();
  }

 private:
  // Fills `arrays_`. Returns what is wrong with them, if anything.
  std::string take_arrays(Json result) {
    const std::size_t requests = elements_of(member(result, "input_lens")).size();
    for (const char* const key :
         {"input_lens", "output_lens", "ttfts", "itls", "latencies", "errors"}) {
      std::vector<Json>& array = arrays_[key] = list_of(member(result, key));
      if (!array.empty() && array.size() != requests)
        return fmt::format("input_lens has {} elements, and {} has {}", requests, key,
                           array.size());
    }
    if (arrays_["latencies"].empty() && (arrays_["ttfts"].empty() || arrays_["itls"].empty()))
      return "the result has no times for each request, which vLLM's --save-detailed and SGLang's "
             "--output-details record";
    return {};
  }

  void read_result(Json result, std::int64_t line) {
    if (const std::string problem = take_arrays(result); !problem.empty())
      return reading_.reject(line, problem);
    if (arrays_["latencies"].empty() && record_.value() == "latency")
      reading_.note("each latency is ttft and the gaps added up, so it ends at the last token");
    for (const auto [key, value] : members_of(result)) {
      if (!value.is_object()) keep_context(reading_, std::string(key), value);
    }
    for (std::size_t request = 0; request < arrays_["input_lens"].size(); ++request) {
      record_.start(line);
      if (!reads_one_array_) name_series(result, arrays_["input_lens"][request]);
      const std::optional<TokenTimes> times = times_of(request);
      if (!times) {
        reading_.reject(
            line,
            fmt::format("a time of request {} is not a number of seconds from 0 up", request + 1));
        continue;
      }
      const std::string_view error =
          arrays_["errors"].empty() ? "" : string_of(arrays_["errors"][request]);
      // An HTTP error without a reason leaves the message empty.
      const bool has_no_answer = times->first_token.value_or(0) == 0 &&
                                 times->total.value_or(0) == 0 && times->gaps.empty();
      if (!error.empty() || has_no_answer ||
          (times->output_tokens == 0 && times->first_token == 0)) {
        describe_failed_request(record_, error);
      } else if (reads_one_array_ && !arrays_[record_.value()].empty()) {
        record_.time(record_.value(), json_cell(arrays_[record_.value()][request]), Unit::s);
      } else {
        describe_tokens(record_, *times);
      }
      record_.add();
    }
  }

  void name_series(Json result, Json input_length) {
    std::string_view model = string_of(member(result, "model_id"));
    if (model.empty()) model = string_of(member(member(result, "server_info"), "model_path"));
    record_.name("model", model.empty() ? string_of(member(result, "backend")) : model);
    record_.label("seq_len", json_cell(input_length));
    for (const char* const load : {"request_rate", "max_concurrency"}) {
      if (member(result, load).is_number())
        record_.label(
            load, number_cell(Number::narrowest(member(result, load).get_double().value_unsafe())));
    }
  }

  std::optional<TokenTimes> times_of(std::size_t request) {
    bool is_valid = true;
    const auto time_of = [&](Json seconds) {
      const Picoseconds time = clock_reading(json_cell(seconds), Unit::s).value_or(-1);
      is_valid =
          is_valid && json_cell(seconds).as_number() && time >= 0 && time < Picoseconds{1} << 80;
      return is_valid ? time : 0;
    };
    TokenTimes times;
    if (!arrays_["ttfts"].empty()) times.first_token = time_of(arrays_["ttfts"][request]);
    if (!arrays_["latencies"].empty()) times.total = time_of(arrays_["latencies"][request]);
    if (!arrays_["itls"].empty()) {
      is_valid = is_valid && arrays_["itls"][request].is_array();
      for (const Json gap : elements_of(arrays_["itls"][request]))
        times.gaps.push_back(time_of(gap));
    }
    times.output_tokens = arrays_["output_lens"].empty()
                              ? std::ssize(times.gaps) + 1
                              : integer_of(arrays_["output_lens"][request]).value_or(0);
    return is_valid ? std::optional(std::move(times)) : std::nullopt;
  }

  Reading& reading_;
  ToolRecord record_;
  // --value names an array of the file, which is then one series, as in any other JSON.
  bool reads_one_array_;
  std::map<std::string, std::vector<Json>> arrays_;
};

void read_serving_results(Reading& reading) { ServingReader(reading).read(); }

}  // namespace

extern const Format vllm_format{
    "vllm", "The JSON of vllm bench serve --save-detailed",
    [](const Input& input, const ReadOptions&) { return is_serving_result(input, "duration"); },
    read_serving_results};
extern const Format sglang_format{"sglang", "The JSON of SGLang's bench_serving --output-details",
                                  [](const Input& input, const ReadOptions&) {
                                    return is_serving_result(input,
                                                             "total_output_tokens_retokenized");
                                  },
                                  read_serving_results};

}  // namespace latdb
