#include "src/read/format.hpp"

#include "src/input/line_reader.hpp"
#include "src/read/sniff/latency_choice.hpp"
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
  X(values)              \
  X(ragged_table)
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
  if (const std::string prose = prose_with_time(input); !prose.empty()) {
    throw Error("{}: no samples: {}; or name its columns with --columns", input.name(),
                regex_advice(prose));
  }
  const std::vector<std::string_view> lines = opening_lines(input, 1);
  throw Error(
      "{}: no samples: the format is not recognised from its start, {}. Name its columns with "
      "--columns, match its lines with --regex, or choose a format with --from",
      input.name(), in_quotes(lines.empty() ? input.window() : lines.front()));
}

void note_idle_options(const Format& format, Reading& reading) {
  for (const std::string& option : reading.options.given()) {
    const bool is_idle =
        format.holds == Format::Holds::samples ? option == "--event"
        : option == "--unit"
            ? format.holds == Format::Holds::profile
            : !is_one_of(option, {"--from", "--event", "--skip-bad", "--decimal-mark"});
    if (is_idle)
      reading.note(fmt::format("{} has no effect on the {} format", option, format.name));
  }
}

// Detection goes by whole lines. JSON needs none, and may well have a single one.
void reach_first_line_end(Input& input) {
  const std::string_view opening = trim(input.window());
  if (opening.starts_with('{') || opening.starts_with('[') || pprof_format.detect(input, {}))
    return;
  while (input.window().find('\n') == std::string_view::npos && input.extend_record(1)) {
  }
}

}  // namespace

void read_input(Input& input, const ReadOptions& options, Sink& sink, Receipt& receipt) {
  if (input.at_end() && trim(input.window()).empty()) {
    throw EmptyFile("{}: no samples: the file is empty{}", input.name(),
                    why_tool_leaves_empty(input.name()));
  }
  reach_first_line_end(input);
  const Format& format = choose_format(input, options);
  Reading reading{input, options, sink, receipt};
  reading.receipt.format = format.name;
  note_idle_options(format, reading);
  format.read(reading);
  if (input.nul_bytes() > 0 && &format != &pprof_format) {
    receipt.notes.push_back(
        fmt::format("the text has {}, from offset {}. A crash or a truncation leaves such a hole, "
                    "and records may have been lost in it",
                    counted(static_cast<std::int64_t>(input.nul_bytes()), "NUL byte"),
                    with_commas(static_cast<std::int64_t>(input.first_nul_offset()))));
  }
  reading.finish();
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format* format : formats) {
    if (!format->name.empty()) names.emplace_back(format->name);
  }
  return names;
}

}  // namespace latdb
