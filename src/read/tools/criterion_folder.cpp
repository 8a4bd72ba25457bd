#include "src/read/tools/criterion_folder.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "src/read/tools/tool_json.hpp"

namespace latdb {
namespace {

namespace fs = std::filesystem;

bool is_criterion_sample(const fs::path& path) {
  std::error_code unusable;
  return path.filename() == "sample.json" && fs::is_regular_file(path, unusable) &&
         fs::is_regular_file(path.parent_path() / "benchmark.json", unusable);
}

// The others are the baselines that Criterion compares with, and `base` is a copy of `new`.
std::set<fs::path> latest_samples_in(const fs::path& folder) {
  std::set<fs::path> paths;
  if (is_criterion_sample(folder / "sample.json")) return {folder / "sample.json"};
  std::error_code problem;
  for (fs::recursive_directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    if (entry->path().parent_path().filename() == "new" && is_criterion_sample(entry->path()))
      paths.insert(entry->path());
  }
  if (problem && !paths.empty()) throw Error("{}: {}", folder.string(), problem.message());
  return paths;
}

template <typename User>
void use_json_file(const fs::path& path, User use) {
  Input input(path.string(), open_file(path.string()));
  JsonParser parser(input);
  use(parser.parse(input.whole_text(), 1), input);
}

struct CriterionBenchmark {
  std::string name;
  std::string line;
  double written_s = 0;
  double measured_s = 0;
};

CriterionBenchmark load_benchmark(const fs::path& path) {
  CriterionBenchmark benchmark;
  use_json_file(path.parent_path() / "benchmark.json", [&](Json about, const Input& input) {
    if (!member(about, "full_id").is_string()) input.fail(1, "Criterion's full_id is missing");
    benchmark.name = string_of(member(about, "full_id"));
  });
  append_json_string(benchmark.line = R"({"sampling_mode":null,"name":)", benchmark.name);
  use_json_file(path, [&](Json sample, const Input& input) {
    // Before version 0.3.3 the file was an array of the two.
    std::vector<Json> lists = list_of(sample);
    if (lists.size() != 2) lists = {member(sample, "iters"), member(sample, "times")};
    if (elements_of(lists[0]).size() == 0 ||
        elements_of(lists[0]).size() != elements_of(lists[1]).size())
      input.fail(1, "Criterion's iters and times are missing or differ in length");
    benchmark.line += fmt::format(",\"iters\":{},\"times\":{}}}\n", simdjson::minify(lists[0]),
                                  simdjson::minify(lists[1]));
    for (const Json time : elements_of(lists[1]))
      benchmark.measured_s += json_cell(time).as_number().value_or(Number()).as_real() / 1e9;
  });
  std::error_code is_gone;
  benchmark.written_s =
      std::chrono::duration<double>(fs::last_write_time(path, is_gone).time_since_epoch()).count();
  return benchmark;
}

// Criterion never deletes the folder of a benchmark that was removed, renamed or filtered out. One
// run writes its files one after another, so a long pause parts it from the run before.
double start_of_latest_run(const std::vector<CriterionBenchmark>& benchmarks) {
  constexpr double longest_pause_s = 3600;
  std::vector<std::pair<double, double>> periods;
  periods.reserve(benchmarks.size());
  // Warming up may take as long as measuring.
  for (const CriterionBenchmark& each : benchmarks)
    periods.emplace_back(each.written_s, each.written_s - 2 * std::max(each.measured_s, 0.0));
  std::ranges::sort(periods, std::greater());
  double start = periods.front().first;
  for (const auto& [end, own_start] : periods) {
    if (end < start - longest_pause_s) break;
    start = std::min(start, own_start);
  }
  return start;
}

}  // namespace

std::optional<CriterionRun> gather_criterion_files(const std::string& path) {
  std::error_code unusable;
  std::set<fs::path> samples;
  if (is_criterion_sample(path)) samples = {path};
  if (fs::is_directory(path, unusable)) samples = latest_samples_in(path);
  if (samples.empty()) return std::nullopt;
  std::vector<CriterionBenchmark> benchmarks;
  benchmarks.reserve(samples.size());
  for (const fs::path& sample : samples) benchmarks.push_back(load_benchmark(sample));
  const double start = start_of_latest_run(benchmarks);
  CriterionRun run;
  std::vector<std::string> stale;
  for (const CriterionBenchmark& each : benchmarks) {
    if (each.written_s < start) stale.push_back(in_quotes(each.name));
    if (each.written_s >= start) run.lines += each.line;
  }
  if (!stale.empty()) {
    run.remark = fmt::format(
        "left out {}, written over an hour before the latest run began: {}. To read one, name its "
        "own folder",
        counted(std::ssize(stale), "benchmark"), listed(stale));
  }
  return run;
}

}  // namespace latdb
