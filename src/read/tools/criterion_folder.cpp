#include "src/read/tools/criterion_folder.hpp"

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

void append_benchmark(std::string& lines, const fs::path& path) {
  lines += R"({"sampling_mode":null,"name":)";
  use_json_file(path.parent_path() / "benchmark.json", [&](Json benchmark, const Input& input) {
    if (!member(benchmark, "full_id").is_string()) input.fail(1, "Criterion's full_id is missing");
    append_json_string(lines, string_of(member(benchmark, "full_id")));
  });
  use_json_file(path, [&](Json sample, const Input& input) {
    // Before version 0.3.3 the file was an array of the two.
    std::vector<Json> lists = list_of(sample);
    if (lists.size() != 2) lists = {member(sample, "iters"), member(sample, "times")};
    if (elements_of(lists[0]).size() == 0 ||
        elements_of(lists[0]).size() != elements_of(lists[1]).size())
      input.fail(1, "Criterion's iters and times are missing or differ in length");
    lines += fmt::format(",\"iters\":{},\"times\":{}}}\n", simdjson::minify(lists[0]),
                         simdjson::minify(lists[1]));
  });
}

}  // namespace

std::optional<std::string> gather_criterion_files(const std::string& path) {
  std::error_code unusable;
  std::set<fs::path> samples;
  if (is_criterion_sample(path)) samples = {path};
  if (fs::is_directory(path, unusable)) samples = latest_samples_in(path);
  if (samples.empty()) return std::nullopt;
  std::string lines;
  for (const fs::path& sample : samples) append_benchmark(lines, sample);
  return lines;
}

}  // namespace latdb
