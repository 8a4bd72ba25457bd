// What `go test -bench` prints, also inside the events of `go test -json`:
//
//   pkg: example.com/codec
//   BenchmarkEncode/size=64-2    35757    821.6 ns/op    248 B/op    5 allocs/op

#include <algorithm>
#include <utility>

#include "ext/base/limits.hpp"
#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

using Words = std::span<const std::string_view>;

// As in Go, "Benchmarking" is not a benchmark's name.
bool is_benchmark_name(std::string_view word) {
  constexpr std::string_view prefix = "Benchmark";
  if (!word.starts_with(prefix)) return false;
  word.remove_prefix(prefix.size());
  return word.empty() || is_upper(word[0]) || !(is_letter(word[0]) || word[0] == ':');
}

bool is_per_operation(std::string_view unit) { return unit.ends_with("/op"); }

// An iteration count, and then values with their units.
bool is_measurement(Words words) {
  if (words.size() < 3 || !is_digits(words[0])) return false;
  for (std::size_t i = 1; i + 1 < words.size(); i += 2) {
    if (!parse_number(words[i]) || parse_number(words[i + 1])) return false;
  }
  return words.size() % 2 == 1;
}

// Go puts a tab after a benchmark's name, and after its iterations. `word` is a part of `line`.
bool precedes_tab(std::string_view word, std::string_view line) {
  const auto end = static_cast<std::size_t>(word.data() - line.data()) + word.size();
  const std::size_t next = line.find_first_not_of(' ', end);
  return next != std::string_view::npos && line[next] == '\t';
}

// The iterations and values among the `words` of `line`, even if damaged. Empty if there are none.
Words figures_in(std::span<std::string_view> words, std::string_view line) {
  if (is_measurement(words)) return words;
  const auto unit = std::ranges::find_if(words, is_per_operation);
  if (unit == words.end()) return {};
  if (unit - words.begin() >= 2 && is_digit(unit[-2].back()) && precedes_tab(unit[-2], line)) {
    unit[-2].remove_prefix(unit[-2].find_last_not_of("0123456789") + 1);
    return {unit - 2, words.end()};
  }
  return words.size() >= 3 && is_digits(words[0]) ? words : Words();
}

// What a benchmark prints without a line break runs into its name and its figures:
//
//   ***BenchmarkBar-4   ***     200      7000 ns/op
struct GoLine {
  // `words` are those of `line`.
  GoLine(std::string_view line, std::span<std::string_view> words) {
    for (std::size_t i = 0; i < words.size() && name.empty(); ++i) {
      const std::size_t start = std::min(words[i].find("Benchmark"), words[i].size());
      if (!is_benchmark_name(words[i].substr(start))) continue;
      const bool is_package = is_one_of(words[0], {"ok", "FAIL"});
      has_tab_after_name = precedes_tab(words[i], line) && !is_package;
      if (!has_tab_after_name && i + start > 0) continue;
      name = words[i].substr(start);
      words = words.subspan(i + 1);
    }
    rest = words;
    figures = figures_in(words, line);
    if (name.empty() && std::ranges::none_of(figures, is_per_operation)) figures = {};
  }

  std::string_view name;
  bool has_tab_after_name = false;
  Words rest;  // After the name.
  Words figures;
};

bool is_test_event(JsonOutline line) {
  return line.has({"Action", "Package"}) || line.has({"Action", "ImportPath"});
}

bool is_gobench(const Input& input, const ReadOptions& options) {
  const auto has = [&](std::string_view text) { return input.window().find(text) != text.npos; };
  // No benchmark may have got to run. Options say that the user is after something else.
  const bool wants_benchmarks = options.value.empty() && !options.unit;
  if (opens_with_object(input, is_test_event)) {
    return has("\"Benchmark") || (wants_benchmarks && has(" [build failed]"));
  }
  std::vector<std::string_view> words;
  for (const std::string_view line : opening_lines(input, 20'000)) {
    if (line.starts_with("--- FAIL: Benchmark")) return true;
    if (!line.starts_with("Benchmark") && !is_per_operation(line)) continue;
    split_words(line, words);
    const GoLine parts(line, words);
    if (!parts.figures.empty() && contains(line, "/") &&
        ((line.starts_with("Benchmark") && !parts.name.empty()) || has("goos: "))) {
      return true;
    }
  }
  return wants_benchmarks && has("FAIL\t") && (has(" [build failed]") || has("goos: "));
}

// The "-8" that gives GOMAXPROCS, if the name ends in one.
std::string_view procs_suffix(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  const bool is_suffix =
      dash != std::string_view::npos && name[dash - 1] != '=' && is_digits(name.substr(dash + 1));
  return is_suffix ? name.substr(dash) : std::string_view();
}

class GoReader {
 public:
  explicit GoReader(Reading& reading) : reading_(reading), record_(reading, "ns/op") {}

  void read() {
    opens_with_object(reading_.input, is_test_event) ? read_events() : read_text();
    end_package();
    record_.finish();
  }

 private:
  struct Failure {
    std::string name;
    std::int64_t line;
  };

  void read_text() {
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> line = lines.next()) {
      read_line(trim(*line), lines.position());
    }
  }

  // A line of output may be spread over several events.
  void read_events() {
    std::string output;
    read_objects(reading_, [&](Json event, std::int64_t line) {
      output += string_of(member(event, "Output"));
      if (output.size() > limits::record_bytes) output += '\n';
      if (!output.ends_with('\n')) return;
      for (const std::string_view text : split(output, '\n')) read_line(trim(text), {line, false});
      output.clear();
    });
  }

  void read_line(std::string_view line, Position position) {
    split_words(line, words_);
    if (words_.empty()) return;
    const GoLine parts(line, words_);
    // A running benchmark may itself print "Benchmark started".
    const bool is_named = !parts.name.empty() &&
                          (running_.empty() || parts.has_tab_after_name || parts.rest.empty() ||
                           !parts.figures.empty() || !procs_suffix(parts.name).empty());
    if (is_named) running_ = parts.name;
    const Words words = parts.rest;
    if (!running_.empty() && !parts.figures.empty()) {
      add_result(parts.figures, position);
    } else if (const auto fail = std::find(words.begin(), words.end(), "FAIL:");
               words.end() - fail > 1 && is_benchmark_name(fail[1])) {
      hold_failure(fail[1], position.line);
    } else if (!running_.empty() && (line.starts_with("panic: ") ||
                                     (is_named && !words.empty() && words[0] == "panic:"))) {
      hold_failure(running_, position.line);
    } else if (is_named && position.unterminated) {
      reading_.skip_cut_short(position.line);
    } else if (is_named && !words.empty() && is_per_operation(words.back())) {
      reading_.reject(position.line, "a result needs a value and a unit after its iterations");
    } else if (is_named || !read_setting(line, position.line)) {
      reading_.skip(position.line);
    }
  }

  // Reads "key: value", or the verdict that ends a package.
  bool read_setting(std::string_view line, std::int64_t number) {
    if (is_one_of(words_[0], {"ok", "FAIL", "PASS"})) {
      // "FAIL example.com/codec 0.175s", or "[build failed]" in place of the time.
      const bool ends_package =
          words_.size() >= 3 &&
          (words_.size() == 3 ? words_[2].ends_with('s') : words_[2].starts_with('['));
      if (ends_package && !package_.empty() && package_ != words_[1] && words_.size() > 3)
        end_package();
      if (ends_package && package_.empty()) package_ = words_[1];
      const bool repeats_verdict = package_.empty() && has_failures_;
      if (words_[0] == "FAIL" && (ends_package || words_.size() == 1) && !repeats_verdict)
        fail_package(number);
      if (ends_package) end_package();
      return true;
    }
    const std::string_view key = words_[0].substr(0, words_[0].size() - 1);
    if (!words_[0].ends_with(':') || key.empty() || !is_letter(key[0]) || lowered(key) != key ||
        key.find(':') != std::string_view::npos) {
      return false;
    }
    const std::string_view value = trim(line.substr(words_[0].size()));
    if (key == "pkg") {
      if (!package_.empty()) end_package();
      package_ = value;
    } else if (running_.empty() && key != "panic") {
      set_context(std::string(key), value);
    }
    return true;
  }

  // A benchmark's own output may look like a setting, so those at the file's start declare them.
  void set_context(const std::string& key, std::string_view value) {
    constexpr std::size_t most_settings = 50;
    StringMap& context = reading_.receipt.context;
    const auto known = context.find(key);
    if (known == context.end() && (has_results_ || context.size() == most_settings)) return;
    const std::vector<std::string>& labels = reading_.options.labels;
    if (known != context.end() && has_results_ && known->second != value &&
        std::find(labels.begin(), labels.end(), key) == labels.end()) {
      reading_.note(
          fmt::format("{0} changes within the file; --label {0} keeps its results apart", key));
    }
    context[key] = value;
  }

  void start_record(std::string_view name, std::int64_t line) {
    record_.start(line);
    record_.name("name", name);
    record_.label("pkg", string_cell(package_));
    for (const auto& [key, value] : reading_.receipt.context) record_.offer(key, value);
    name.remove_suffix(procs_suffix(name).size());
    record_.offer("family", name.substr(0, name.find('/')));
    for (const std::string_view part : split(name, '/')) {
      const std::size_t sign = part.find('=');
      if (sign != 0 && sign != std::string_view::npos) {
        record_.label(part.substr(0, sign), text_cell(part.substr(sign + 1)));
      }
    }
  }

  void add_result(Words words, Position position) {
    const std::string name = std::exchange(running_, {});
    has_results_ = true;
    suffix_ = procs_suffix(name);
    if (words[0] == "0") return hold_failure(name, position.line);  // It panicked.
    if (words.size() % 2 == 0) {
      return position.unterminated ? reading_.skip_cut_short(position.line)
                                   : reading_.reject(position.line, "a value lacks its unit");
    }
    start_record(name, position.line);
    record_.detail("iterations", text_cell(words[0]));
    for (std::size_t i = 1; i < words.size(); i += 2) {
      record_.counter(words[i + 1], text_cell(words[i]));
    }
    record_.add();
    if (words[0] != "1" && record_.value().ends_with("/op")) {
      reading_.note_means("a line's iterations");
    }
  }

  // A benchmark that fails at once is named without its suffix, and perhaps before its package.
  void hold_failure(std::string_view name, std::int64_t line) {
    const bool is_parent =
        !failures_.empty() && failures_.back().name.starts_with(std::string(name) + '/');
    has_failures_ = true;
    if (!is_parent) failures_.push_back({std::string(name), line});
    running_.clear();
  }

  // After log.Fatal or os.Exit no benchmark is marked as failed, and those that follow never run.
  void fail_package(std::int64_t line) {
    if (failures_.empty()) hold_failure(running_.empty() ? failed_execution_name : running_, line);
  }

  void end_package() {
    for (Failure& failure : failures_) {
      if (is_benchmark_name(failure.name) && procs_suffix(failure.name).empty())
        failure.name += suffix_;
      start_record(failure.name, failure.line);
      record_.set_outcome(Outcome::undone);
      record_.add();
    }
    failures_.clear();
    package_.clear();
    running_.clear();
  }

  Reading& reading_;
  ToolRecord record_;
  std::vector<std::string_view> words_;
  std::string package_;
  std::string running_;  // The benchmark that has been named and has not reported.
  std::string suffix_;
  bool has_results_ = false;
  bool has_failures_ = false;
  std::vector<Failure> failures_;
};

}  // namespace

extern const Format gobench_format{"gobench", "The output of go test -bench", is_gobench,
                                   [](Reading& reading) { GoReader(reading).read(); }};

}  // namespace latdb
