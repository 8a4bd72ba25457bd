#pragma once

#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>

#include "src/read/format.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace latdb {

// Holds readers to what the store takes for granted, and describes each sample.
class CheckingSink final : public Sink {
 public:
  SeriesId series(const SeriesKey& key) override {
    expect(simdjson::validate_utf8(key.name), "a name is UTF-8");
    expect(is_json_object(key.labels), "labels are a JSON object");
    keys_.push_back(fmt::format("{} {} {}", key.name, key.seq_len.value_or(-7), key.labels));
    return static_cast<SeriesId>(keys_.size() - 1);
  }

  void add(SeriesId series, const Sample& sample) override {
    expect(series < keys_.size(), "a sample's series exists");
    for (const auto& time : {sample.wall_us, sample.kernel_us}) {
      expect(!time || (std::isfinite(time->as_real()) && time->as_real() >= 0), "a time is usable");
    }
    expect(!sample.ts || std::isfinite(*sample.ts), "a timestamp is finite");
    expect(sample.extra.empty() || is_json_object(sample.extra), "extra is a JSON object");
    if (samples.size() == 10'000) throw Error("enough");  // A histogram may count millions.
    const auto text = [](std::optional<Number> number) {
      return number ? number_text(*number) : "-";
    };
    samples.push_back(fmt::format("{} {} {} {} {} {} {} {}", keys_[series], text(sample.wall_us),
                                  text(sample.kernel_us), text(sample.mem_read),
                                  sample.sample_id.value_or(-7), sample.ts.value_or(-7),
                                  sample.failed, sample.extra));
  }

  void declare_jobs(SeriesId series, std::int64_t) override {
    expect(series < keys_.size(), "the jobs' series exists");
  }

  std::vector<std::string> samples;

 private:
  bool is_json_object(std::string_view text) {
    const simdjson::error_code error = parser_.parse(text.data(), text.size()).error();
    // JSON's grammar has numbers beyond a double's range.
    return text.starts_with('{') && (error == simdjson::SUCCESS || error == simdjson::NUMBER_ERROR);
  }

  simdjson::dom::parser parser_;
  std::vector<std::string> keys_;
};

// An option for each bit of `flags`.
inline ReadOptions options_from(std::string format, char flags) {
  static const FieldRule failure_rule("--failed", "status=^5");
  ReadOptions options;
  options.from = std::move(format);
  if (options.from == "regex") options.regex = R"((?P<name>\S*)\s(?P<latency>\S+)(?P<ts> .*)?)";
  if (options.from == "xml") options.records = "testcase";
  if (options.from == "json" && (flags & 4) != 0) options.records = "data[].spans[]";
  if (options.from == "columns") options.columns = {"name", "latency_ms"};
  options.skip_bad = (flags & 1) != 0;
  if ((flags & 2) != 0) options.unit = Unit::ms;
  if ((flags & 4) != 0) options.decimal_mark = DecimalMark::comma;
  if ((flags & 8) != 0) options.totals = TotalsRule::skip, options.metrics = {"x"};
  if ((flags & 16) != 0) options.value = "x";
  if ((flags & 32) != 0) options.labels = {"host"};
  if ((flags & 64) != 0) options.name_field = "host";
  if ((flags & 128) != 0) options.time_field = "t", options.failed = {failure_rule};
  return options;
}

// The samples of `text`, and last what its receipt counts, or that it was refused.
inline std::vector<std::string> checked_reading(std::string_view text, const ReadOptions& options) {
  CheckingSink sink;
  try {
    Input input("in", open_memory(text));
    Receipt receipt;
    read_input(input, options, sink, receipt);
    expect(simdjson::validate_utf8(stored_plan(receipt.plans)), "the plan is UTF-8");
    sink.samples.push_back(fmt::format("{} {} {}", receipt.skipped_lines, receipt.bad_records,
                                       listed_with_counts(receipt.unknown_statuses)));
  } catch (const Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
    sink.samples.emplace_back("refused");
  }
  return std::move(sink.samples);
}

// Whether `bytes` would be unpacked, and so could stand for gigabytes.
inline bool is_compressed(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b") || bytes.starts_with("\x28\xb5") ||
         bytes.find("\x2a\x4d\x18") == 1;
}

}  // namespace latdb
