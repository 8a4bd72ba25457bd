// What `latdb export` writes, as CSV, TSV, JSON Lines or a JSON array:
//
//   run,source,name,seq_len,labels,sample_id,ts,wall_us,kernel_us,...,origin,checksum,unordered,marks
//   base,base.log,attention,128,{},7,,412,380,...,,,

#include "src/read/exported/export_reader.hpp"

#define XXH_INLINE_ALL
#include <simdjson.h>
#include <xxhash.h>

#include <set>

#include "ext/stats/gate/round.hpp"
#include "ext/values/timestamp.hpp"
#include "src/read/format.hpp"
#include "src/read/sample_counter.hpp"

namespace latdb {
namespace {

// A tool that gives all objects the same keys, as DuckDB does, fills in the absent ones with null.
StringMap members_as_strings(simdjson::dom::object object) {
  StringMap members;
  for (const auto [key, value] : object) {
    if (value.is_null()) continue;
    members.emplace(key, value.is_string() ? std::string(value.get_string().value_unsafe())
                                           : simdjson::minify(value));
  }
  return members;
}

// Options that pick other fields make it an ordinary table.
bool looks_like_export(const Input& input, const ReadOptions& options) {
  return (options.value.empty() || options.value == "wall_us") && options.name_field.empty() &&
         options.labels.empty() && options.time_field.empty() && options.failed.empty() &&
         options.columns.empty() && options.regex.empty() && ExportRows::recognises(input);
}

void read_export_as_one_source(Reading& reading) {
  ExportReader reader(reading.input, reading.options);
  while (auto source = reader.next_source()) reader.read_samples(*source, reading.sink);
  reading.receipt = std::move(reader.receipt());
}

}  // namespace

extern const Format export_format{"export", "What latdb export writes", looks_like_export,
                                  read_export_as_one_source};

bool is_export(const Input& input, const ReadOptions& options) {
  return options.from.empty() ? looks_like_export(input, options)
                              : options.from == export_format.name;
}

struct ExportReader::State {
  State(Input& input, const ReadOptions& options) : reading{input, options, no_sink, receipt} {}

  std::optional<simdjson::dom::object> parse_object(std::string_view text) {
    simdjson::dom::object object;
    if (parser.parse(text.data(), text.size()).get(object) != simdjson::SUCCESS) return {};
    return object;
  }

  SampleCounter no_sink;  // An ExportReader is given the sink for each source in turn.
  Receipt receipt;
  Reading reading;
  std::unique_ptr<ExportRows> rows;
  bool has_row = false;
  std::set<std::array<std::string, 3>> sources_seen;
  simdjson::dom::parser parser;
  std::string labels_cell = "{}";
  std::string labels = "{}";
  std::string compact_extra;
};

ExportReader::ExportReader(Input& input, const ReadOptions& options)
    : state_(std::make_unique<State>(input, options)) {
  for (const char* const option :
       {"per", "count", "start", "end", "records", "name-as", "expected-interval", "set"}) {
    if (options.names_given.contains(option))
      throw Error("{}: --{} does not apply to an export; give it where the file is first read",
                  input.name(), option);
  }
  state_->rows = ExportRows::open(state_->reading);
  if (!state_->rows) input.fail(1, "these are not the columns that latdb export writes");
  receipt().format = export_format.name;
  receipt().value_field = "wall_us";
  receipt().unit = "us";
  state_->has_row = state_->rows->next();
}

ExportReader::~ExportReader() = default;

Receipt& ExportReader::receipt() { return state_->reading.receipt; }

std::optional<ExportReader::Source> ExportReader::next_source() {
  if (!state_->has_row) return std::nullopt;
  const ExportRows& row = *state_->rows;
  const Input& input = state_->reading.input;
  Source source;
  source.run = row.cells[exported::run];
  source.name = row.cells[exported::source];
  if (source.run.empty() || source.name.empty()) input.fail(row.line, "run or source is empty");
  source.fingerprint = row.cells[exported::fingerprint];
  read_run(source);
  const bool is_new =
      state_->sources_seen.insert({source.run, source.name, source.fingerprint}).second;
  if (!row.cells[exported::origin].empty()) {
    read_origin(source);
  } else if (!is_new) {
    input.fail(row.line, fmt::format("the rows of source {} in run {} are not together; sort the "
                                     "export by run and source, with each origin first",
                                     in_quotes(source.name), in_quotes(source.run)));
  }
  return source;
}

void ExportReader::read_run(Source& source) {
  const ExportRows& row = *state_->rows;
  const Input& input = state_->reading.input;
  if (const std::string_view time = row.cells[exported::created_at]; !time.empty()) {
    source.created_at = parse_timestamp(time);
    if (!source.created_at) input.fail(row.line, "created_at is not a time: " + in_quotes(time));
  }
  if (!row.cells[exported::tags].empty()) {
    const auto tags = state_->parse_object(row.cells[exported::tags]);
    if (!tags) input.fail(row.line, "tags is not a JSON object");
    source.tags = members_as_strings(*tags);
  }
}

void ExportReader::read_origin(Source& source) {
  const ExportRows& row = *state_->rows;
  const auto origin = state_->parse_object(row.cells[exported::origin]);
  if (!origin) state_->reading.input.fail(row.line, "origin is not a JSON object");
  for (const auto [key, value] : *origin) {
    if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
      if (key == "context") source.context = json_object(members_as_strings(object));
      if (key == "fixed_fields") source.fixed_fields = json_object(members_as_strings(object));
      if (key == "plan") source.plan = simdjson::minify(object);
      if (key == "unknown_statuses") source.unknown_statuses = simdjson::minify(object);
    } else if (std::string_view text; value.get(text) == simdjson::SUCCESS) {
      if (key == "format") source.format = text;
      if (key == "value_field") source.value_field = text;
      if (key == "log") source.log = text;
      if (key == "race") source.race = text;
    } else if (std::int64_t count = 0; value.get(count) == simdjson::SUCCESS) {
      if (key == "samples") source.samples = count;
      if (key == "round") source.round = count;
      if (key == "looks") source.looks = count;
      if (key == "duet") source.is_duet = count == 1;
    } else if (double ts = 0; key == "removed_before" && value.get(ts) == simdjson::SUCCESS) {
      source.removed_before = ts;
    }
  }
  if (!source.race.empty() && !stats::is_round_of_race(source.round, source.looks)) {
    state_->reading.input.fail(row.line, "origin has a race, but no valid round and looks");
  }
}

void ExportReader::read_samples(Source& source, Sink& sink) {
  ExportRows& row = *state_->rows;
  std::int64_t count = 0;
  exported::Checksum checksum;
  std::string exported_sum;
  sink.declare_stored();
  do {
    if (const std::string cause = read_row(sink); !cause.empty()) {
      state_->reading.reject(row.line, cause);
    } else {
      ++count;
      for (std::size_t i = 0; i < row.cells.size(); ++i) checksum.set(i, row.cells[i]);
      checksum.add_row();
    }
    if (!row.cells[exported::checksum].empty()) exported_sum = row.cells[exported::checksum];
    if (!row.cells[exported::marks].empty()) (source.marks += row.cells[exported::marks]) += ' ';
    state_->has_row = row.next();
  } while (state_->has_row && row.cells[exported::origin].empty() &&
           row.cells[exported::run] == source.run && row.cells[exported::source] == source.name &&
           row.cells[exported::fingerprint] == source.fingerprint);

  std::string content = checksum.take();
  // These options change the samples on their way to the store.
  if (const ReadOptions& options = state_->reading.options;
      options.warmup > 0 || !options.name.empty()) {
    content += fmt::format(" {} {}", options.warmup, options.name);
  }
  if (content == exported_sum && !source.fingerprint.empty()) return;
  source.is_edited = true;
  source.marks.clear();
  // The file's own fingerprint stays in front, so that its versions can be told from other files.
  if (source.fingerprint.empty()) content += source.name;
  source.fingerprint =
      fmt::format("{}-{:016x}", source.fingerprint.substr(0, source.fingerprint.find('-')),
                  XXH3_64bits(content.data(), content.size()));
  if (source.samples > 0 && count != source.samples) {
    state_->reading.note(fmt::format("source {} of run {} was exported with {}, and has {} here",
                                     in_quotes(source.name), in_quotes(source.run),
                                     counted(source.samples, "sample"), with_commas(count)));
  }
}

std::string ExportReader::read_row(Sink& sink) {
  State& state = *state_;
  const auto& cells = state.rows->cells;
  std::string cause;
  const auto refuse = [&](exported::Column column, std::string_view wanted) {
    cause = fmt::format("{} is {}, not {}", exported::column_names[column],
                        in_quotes(cells[column]), wanted);
  };
  const auto number = [&](exported::Column column) -> std::optional<Number> {
    std::string_view text = cells[column];
    if (text.empty()) return std::nullopt;
    if (text.ends_with(".0")) text.remove_suffix(2);
    const std::optional<Number> value = parse_number(text);
    if (!value) refuse(column, "a number");
    return value && !value->is_integer() ? Number::narrowest(value->as_real()) : value;
  };
  const auto time = [&](exported::Column column) {
    const std::optional<Number> value = number(column);
    if (value && value->as_real() < 0) refuse(column, "a time");
    return value;
  };
  const auto integer = [&](exported::Column column) -> std::optional<std::int64_t> {
    const std::optional<Number> value = number(column);
    if (value && !value->is_integer()) refuse(column, "a whole number");
    return value ? std::optional(value->as_integer()) : std::nullopt;
  };

  Sample sample;
  sample.wall_us = time(exported::wall_us);
  sample.kernel_us = time(exported::kernel_us);
  sample.mem_read = number(exported::mem_read);
  sample.mem_write = number(exported::mem_write);
  sample.sample_id = integer(exported::sample_id);
  if (const std::optional<Number> ts = number(exported::ts)) sample.ts = ts->as_real();
  const std::int64_t failed = integer(exported::failed).value_or(-1);
  if (failed != 0 && failed != 1) refuse(exported::failed, "0 or 1");
  sample.failed = failed == 1;
  sample.extra = cells[exported::extra];
  if (!sample.extra.empty()) {
    if (const auto extra = state.parse_object(sample.extra); !extra) {
      refuse(exported::extra, "a JSON object");
    } else if (sample.extra.find('\n') != std::string_view::npos) {
      sample.extra = state.compact_extra = simdjson::minify(*extra);
    }
  }
  if (cells[exported::labels] != state.labels_cell) {
    if (const auto labels = state.parse_object(cells[exported::labels])) {
      state.labels_cell = cells[exported::labels];
      state.labels = json_object(members_as_strings(*labels));
    } else {
      refuse(exported::labels, "a JSON object");
    }
  }
  const SeriesKey key{cells[exported::name], integer(exported::seq_len), state.labels};
  const std::optional<std::int64_t> jobs = integer(exported::jobs);
  const bool is_unordered = integer(exported::unordered) == 1;
  if (!cause.empty()) return cause;

  const SeriesId series = sink.series(key);
  if (is_unordered) sink.declare_unordered(series);
  sink.add(series, sample);
  if (jobs) sink.declare_jobs(series, *jobs);
  return cause;
}

}  // namespace latdb
