// JMH's -rf json. `rawData` has a score for each fork and iteration; in sample mode,
// `rawDataHistogram` has [value, count] pairs in place of each score:
//
//   [{"benchmark": "demo.Codec.encode", "mode": "avgt", "params": {"size": "64"},
//     "primaryMetric": {"scoreUnit": "ns/op", "rawData": [[81.2, 80.9], [83.0, 82.4]]}}, ...]

#include <algorithm>
#include <cmath>

#include "ext/base/limits.hpp"
#include "src/read/format.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

bool is_jmh(const Input& input, const ReadOptions&) {
  return opening_document(input).first_element().has({"benchmark", "mode", "primaryMetric"});
}

// The time in "us/op" or "ops/us".
std::optional<Unit> jmh_time_unit(std::string_view unit) {
  if (unit.starts_with("ops/")) unit.remove_prefix(4);
  if (unit.ends_with("/op")) unit.remove_suffix(3);
  return parse_unit(unit);
}

// A profiler's figure, or one method's share of a group, for each fork and iteration.
struct SecondaryMetric {
  std::string_view name;
  std::optional<Unit> unit;
  std::vector<std::vector<Json>> scores;
};

std::vector<SecondaryMetric> secondary_metrics(Json benchmark) {
  std::vector<SecondaryMetric> metrics;
  for (const auto [key, value] : members_of(member(benchmark, "secondaryMetrics"))) {
    constexpr std::string_view old_prefix = "\u00b7";
    const std::string_view name = key.substr(key.starts_with(old_prefix) ? old_prefix.size() : 0);
    const bool is_percentile =
        name.find("p0.") != std::string_view::npos || name.ends_with("p1.00");
    if (is_percentile) continue;
    const std::string_view unit = string_of(member(value, "scoreUnit"));
    metrics.push_back({name, unit.starts_with("ops/") ? std::nullopt : jmh_time_unit(unit), {}});
    for (const Json fork : elements_of(member(value, "rawData"))) {
      std::vector<Json>& scores = metrics.back().scores.emplace_back();
      for (const Json score : elements_of(fork)) scores.push_back(score);
    }
  }
  return metrics;
}

class JmhReader {
 public:
  explicit JmhReader(Reading& reading) : reading_(reading), record_(reading, "score") {}

  void read() {
    reading_.input.allow_records_of(limits::benchmark_bytes);
    read_results(reading_, "", [this](Json benchmark, std::int64_t line) {
      benchmark_ = benchmark;
      line_ = line;
      read_benchmark();
    });
    record_.finish();
  }

 private:
  void read_benchmark() {
    for (const char* key : {"jmhVersion", "jdkVersion", "vmName", "vmVersion"}) {
      keep_context(reading_, key, member(benchmark_, key));
    }
    const Json metric = member(benchmark_, "primaryMetric");
    score_unit_ = string_of(member(metric, "scoreUnit"));
    const std::optional<Unit> unit = jmh_time_unit(score_unit_);
    if (!unit) {
      return reading_.reject(line_, "scoreUnit " + in_quotes(score_unit_) + " has no unit of time");
    }
    unit_ = *unit;
    threads_ = json_cell(member(benchmark_, "threads")).as_number().value_or(Number::integer(1));
    secondaries_ = secondary_metrics(benchmark_);

    const Json histograms = member(metric, "rawDataHistogram");
    const bool is_sampled = elements_of(histograms).size() > 0;
    const simdjson::dom::array forks =
        elements_of(is_sampled ? histograms : member(metric, "rawData"));
    if (forks.size() == 0) {
      return reading_.note_of(string_of(member(benchmark_, "benchmark")),
                              "JMH saved summaries without raw data, which -rf json records unless "
                              "jmh.json.rawData is off");
    }
    const bool is_batch =
        json_cell(member(benchmark_, "measurementBatchSize")).as_number() > Number::integer(1);
    if (is_batch) reading_.note("with a batch size above 1, each value is a whole batch's time");
    const std::string_view mode = string_of(member(benchmark_, "mode"));
    if (!is_sampled && mode == "sample") {
      reading_.note(
          "this version of JMH kept only each iteration's mean, so their p99 is not one "
          "operation's p99; a newer one keeps the histograms");
    } else if (!is_sampled && mode != "ss") {
      reading_.note(
          "in modes avgt and thrpt each value is a mean over an iteration, so their p99 is not one "
          "operation's p99; -bm sample times single operations");
    }
    fork_ = 0;
    forks_ = forks.size();
    for (const Json fork : forks) {
      iteration_ = 0;
      iterations_ = elements_of(fork).size();
      for (const Json scores : elements_of(fork)) {
        is_sampled ? add_histogram(scores) : add_score(scores, std::nullopt);
        ++iteration_;
      }
      ++fork_;
    }
  }

  void add_histogram(Json buckets) {
    for (const Json bucket : elements_of(buckets)) {
      const simdjson::dom::array pair = elements_of(bucket);
      const std::optional<std::int64_t> count =
          pair.size() == 2 ? parse_integer(json_cell(pair.at(1).value_unsafe()).as_text())
                           : std::nullopt;
      if (!count || *count < 0) {
        reading_.reject(line_, "a histogram's bucket is not a value and a count");
        continue;
      }
      add_score(pair.at(0).value_unsafe(), *count);
    }
  }

  void add_score(Json score, std::optional<std::int64_t> count) {
    record_.start(line_);
    record_.name("benchmark", string_of(member(benchmark_, "benchmark")));
    record_.label("mode", json_cell(member(benchmark_, "mode")));
    if (threads_ > Number::integer(1)) record_.label("threads", number_cell(threads_));
    for (const auto [key, value] : members_of(member(benchmark_, "params"))) {
      const bool is_taken = key == "mode" || (key == "threads" && threads_ > Number::integer(1));
      record_.label(is_taken ? "params." + std::string(key) : std::string(key), json_cell(value));
    }
    if (score_unit_.starts_with("ops/")) {
      map_throughput(json_cell(score));
    } else {
      record_.time("score", json_cell(score), unit_);
    }
    record_.detail("fork", number_cell(Number::integer(static_cast<std::int64_t>(fork_) + 1)));
    for (const SecondaryMetric& metric : secondaries_) {
      // JMH leaves out the iterations that lack a metric, as gc.time does without a collection.
      if (metric.scores.size() != forks_ || metric.scores[fork_].size() != iterations_) {
        if (iteration_ == 0 && !metric.scores.empty())
          reading_.note_of(
              metric.name,
              "these metrics are left out where JMH does not say which iterations they belong to");
        continue;
      }
      const Cell cell = json_cell(metric.scores[fork_][iteration_]);
      metric.unit ? record_.time(metric.name, cell, *metric.unit)
                  : record_.detail(metric.name, cell);
    }
    record_.add(count);
  }

  // The score sums over the threads, each of which took `threads / score` for an operation.
  void map_throughput(const Cell& score) {
    reading_.note("throughput was turned into time per operation: threads / score");
    const std::optional<Number> rate = score.as_number();
    const double time = rate ? threads_.as_real() / rate->as_real() : 0;
    if (!std::isfinite(time)) record_.set_outcome(Outcome::undone);
    record_.time("score",
                 !rate                 ? score
                 : std::isfinite(time) ? number_cell(Number::real(time))
                                       : Cell(),
                 unit_);
    record_.detail(score_unit_, score);
  }

  Reading& reading_;
  ToolRecord record_;

  // The benchmark being read.
  Json benchmark_;
  std::int64_t line_ = 0;
  std::string_view score_unit_;
  Unit unit_ = Unit::ns;
  Number threads_;
  std::vector<SecondaryMetric> secondaries_;
  std::size_t forks_ = 0;
  std::size_t fork_ = 0;
  std::size_t iterations_ = 0;  // Of that fork.
  std::size_t iteration_ = 0;
};

}  // namespace

extern const Format jmh_format{"jmh", "JMH's JSON", is_jmh,
                               [](Reading& reading) { JmhReader(reading).read(); }};

}  // namespace latdb
