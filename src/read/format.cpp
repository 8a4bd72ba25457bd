#include "src/read/format.hpp"

#include "src/input/line_reader.hpp"
#include "src/read/sniff/summaries.hpp"

// Each format's file defines `const Format NAME_format`. Detection tries them in this order, so
// the more particular come first.
// clang-format off
#define LATDB_FORMATS(X) \
  X(regex)               \
  X(columns)             \
  X(pprof)               \
  X(rperf)               \
  X(perf_script)         \
  X(export)              \
  X(gbench)              \
  X(hyperfine)           \
  X(pytest_benchmark)    \
  X(jmh)                 \
  X(chrome_trace)        \
  X(k6_json)             \
  X(k6_csv)              \
  X(vegeta)              \
  X(hey)                 \
  X(jmeter)              \
  X(fio)                 \
  X(nginx)               \
  X(gobench)             \
  X(tool_summary)        \
  X(json)                \
  X(jsonl)               \
  X(collapsed)           \
  X(column_log)          \
  X(csv)                 \
  X(tsv)                 \
  X(table)               \
  X(key_value)           \
  X(values)
// clang-format on

namespace latdb {

#define LATDB_DECLARE_FORMAT(name) extern const Format name##_format;
LATDB_FORMATS(LATDB_DECLARE_FORMAT)

namespace {

#define LATDB_LIST_FORMAT(name) &name##_format,
constexpr const Format* formats[] = {LATDB_FORMATS(LATDB_LIST_FORMAT)};

const Format& choose_format(const Input& input, const ReadOptions& options) {
  for (const Format* format : formats) {
    if (options.from.empty() ? format->detect(input, options) : options.from == format->name) {
      return *format;
    }
  }
  if (!options.from.empty()) {
    throw Error("--from {} is not a format; the formats are {}", in_quotes(options.from),
                join(format_names(), ", "));
  }
  if (input.window().find('\0') != std::string_view::npos) {
    throw Error("{}: this is binary data in no format that latdb reads", input.name());
  }
  const std::vector<std::string_view> lines = opening_lines(input, 1);
  throw Error(
      "{}: no samples: the format is not recognised from its start, {}. Name its columns with "
      "--columns, match its lines with --regex, or choose a format with --from",
      input.name(), in_quotes(lines.empty() ? input.window() : lines.front()));
}

void note_idle_options(const Format& format, Reading& reading) {
  const ReadOptions& options = reading.options;
  const bool is_profile = format.holds != Format::Holds::samples;
  const std::pair<std::string_view, bool> idle_options[] = {
      {"--event", !is_profile && !options.event.empty()},
      {"--unit", format.holds == Format::Holds::profile && options.unit},
      {"--value", is_profile && !options.value.empty()},
      {"--name", is_profile && !options.name.empty()},
      {"--name-field", is_profile && !options.name_field.empty()},
      {"--label", is_profile && !options.labels.empty()},
      {"--warmup", is_profile && options.warmup > 0}};
  for (const auto& [option, is_idle] : idle_options) {
    if (is_idle)
      reading.note(fmt::format("{} has no effect on the {} format", option, format.name));
  }
}

}  // namespace

Receipt read_input(Input& input, const ReadOptions& options, Sink& sink) {
  if (input.at_end() && trim(input.window()).empty()) {
    throw EmptyFile("{}: no samples: the file is empty{}", input.name(),
                    why_tool_leaves_empty(input.name()));
  }
  const Format& format = choose_format(input, options);
  Reading reading{input, options, sink};
  reading.receipt.format = format.name;
  note_idle_options(format, reading);
  format.read(reading);
  return std::move(reading.receipt);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format* format : formats) {
    if (!format->name.empty()) names.emplace_back(format->name);
  }
  return names;
}

}  // namespace latdb
