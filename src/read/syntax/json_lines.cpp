// One JSON object a line, perhaps behind a log prefix and among lines of chatter:
//
//   {"op":"get","latency_ms":12.5}

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/input/json_cursor.hpp"
#include "src/read/sniff/latency_choice.hpp"
#include "src/read/sniff/table_header.hpp"
#include "src/read/syntax/json_feed.hpp"
#include "src/read/syntax/log_time.hpp"

namespace latdb {
namespace {

// Where the line's object starts, or npos.
std::size_t object_start(std::string_view line) {
  if (line.starts_with("{\"") || line.starts_with("{ ") || line == "{}") return 0;
  if (line.starts_with('#')) return std::string_view::npos;
  return std::min(line.find("{\""), line.find("{ \""));
}

// Whether the line is a sign of this format. Pairs around the object would make it a key=value
// record, and a comma or a quote just before it a row of a table.
bool is_object_line(std::string_view line) {
  const std::size_t start = object_start(line);
  if (start == std::string_view::npos) return false;
  if (start == 0) return line.ends_with('}') || line.ends_with("},");
  const std::string_view prefix = trim(line.substr(0, start));
  const std::size_t length = json_value_length(line.substr(start));
  return prefix.find_first_of("={") == std::string_view::npos && !prefix.ends_with(',') &&
         !prefix.ends_with('"') && length != std::string_view::npos &&
         line.find('=', start + length) == std::string_view::npos;
}

// Whether `text`, which cannot be read as JSON, has a key that could be the latency's.
bool has_latency_key(std::string_view text, const ReadOptions& options) {
  const std::vector<std::string_view> parts = split(text, '"');
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    if (!parts[i + 1].starts_with(':') || parts[i].size() > 200) continue;
    const Field field(parts[i]);
    if (names_latency(field, options) && (field.role != Role::time || field.unit)) return true;
  }
  return false;
}

// A `time` in the record would give way to that of the prefix, though it is the better one.
void add_log_time(JsonRecord& record, std::string_view prefix) {
  for (std::size_t i = 0; i < record.paths().size(); ++i) {
    if (record.paths()[i] == "time" && record.cells()[i].as_timestamp(std::nullopt)) return;
  }
  const std::string_view time = take_log_time(prefix);
  if (!time.empty()) record.append(log_time_field, text_cell(time));
}

// Records cut out of an array keep their commas.
std::string_view without_final_comma(std::string_view line) {
  return line.ends_with("},") ? line.substr(0, line.size() - 1) : line;
}

// A table may have JSON in its last column.
bool has_table_header(const Input& input, const ReadOptions& options) {
  const std::optional<TableHeader> header = find_table_header(input, options, "\t;|,");
  return header &&
         is_header_row(std::vector<std::string_view>(header->names.begin(), header->names.end()),
                       options);
}

bool is_json_lines(const Input& input, const ReadOptions& options) {
  const std::vector<std::string_view> lines = opening_lines(input, 5000);
  // A first record longer than the window.
  if (lines.empty()) return trim(input.window()).starts_with("{\"");
  const auto objects = std::count_if(lines.begin(), lines.end(), is_object_line);
  const auto pairs = std::count_if(lines.begin(), lines.end(), [](std::string_view line) {
    return object_start(line) != 0 && !is_object_line(line) &&
           line.find('=') != std::string_view::npos;
  });
  return objects > 0 && (objects >= pairs || lines.front().starts_with('{')) &&
         objects * 10 >= std::ssize(lines) - 100 &&
         (lines.front().starts_with('{') || !has_table_header(input, options));
}

// The values in a valid `object`, those of inner objects included. Strings are without their
// quotes.
std::vector<std::string_view> locate_values(std::string_view object) {
  std::vector<std::string_view> places;
  for (std::string_view rest = object; !rest.empty();) {
    const bool is_value = rest.front() == ':';
    rest = trim(rest.substr(rest.front() == '"' ? json_value_length(rest) : 1));
    if (!is_value || rest.starts_with('{')) continue;
    const std::string_view value = rest.substr(0, json_value_length(rest));
    places.push_back(value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
    rest.remove_prefix(value.size());
  }
  return places;
}

// Finds the object in a line, and makes a record of it.
class ObjectLine {
 public:
  enum class Found : std::uint8_t { nothing, record, invalid_object, outer_latency };

  explicit ObjectLine(const Reading& reading)
      : parser(reading.input, !reading.options.start.empty()), options_(reading.options) {}

  Found read(std::string_view line) {
    const std::size_t start = object_start(line);
    if (start == std::string_view::npos) return Found::nothing;
    // A log that puts text before the object may put some after it.
    object = line.substr(start);
    if ((has_prefix = start > 0)) object = object.substr(0, json_value_length(object));
    if (has_prefix && has_latency_key(line.substr(start + object.size()), options_))
      return Found::outer_latency;
    const std::optional<Json> json = parser.try_parse(object);
    if (!json) return Found::invalid_object;
    record.assign(json->get_object().value_unsafe());
    record.keep_spellings(parser.text());
    if (has_prefix) add_log_time(record, line.substr(0, start));
    return Found::record;
  }

  JsonParser parser;
  JsonRecord record;
  std::string_view object;
  bool has_prefix = false;

 private:
  const ReadOptions& options_;
};

class JsonLineScanner final : public RecordScanner {
 public:
  explicit JsonLineScanner(const Reading& reading) : options_(reading.options), line_(reading) {}

  bool scan(std::string_view& text, ScannedRecord& record) override {
    if (line_.read(without_final_comma(trim(take_line(text)))) != ObjectLine::Found::record)
      return false;
    const JsonRecord& found = line_.record;
    record.paths.assign(found.paths().begin(), found.paths().end());
    record.cells.assign(found.cells().begin(), found.cells().end());
    return !arrays_.find_value(found);
  }
  // The parser treats the long numbers of --start as no pattern would.
  std::vector<std::string_view> locate_cells(std::string_view) override {
    if (line_.has_prefix || !options_.start.empty()) return {};
    return locate_values(line_.object);
  }
  LineSyntax syntax() const override { return {LineSyntax::Kind::json}; }

 private:
  const ReadOptions& options_;
  ObjectLine line_;
  ValueArrays arrays_{options_};
};

void read_json_lines(Reading& reading) {
  LineReader lines(reading.input);
  ObjectLine object(reading);
  LogLines log(reading);
  JsonFeed feed(reading, {.log = &log});
  feed.mapper.read_ahead([&] { return std::make_unique<JsonLineScanner>(reading); });
  for (; const std::optional<std::string_view> text = lines.next();
       lines.count_lines(feed.mapper.add_parsed_lines())) {
    const Position position = lines.position();
    const std::string_view line = without_final_comma(trim(*text));
    if (line.empty()) continue;
    const ObjectLine::Found found = object.read(line);
    log.add(line, position.line, found == ObjectLine::Found::record);
    if (found == ObjectLine::Found::record) {
      feed.add(object.record, position.line);
    } else if (found == ObjectLine::Found::nothing) {
      reading.skip(position.line);
    } else if (found == ObjectLine::Found::outer_latency) {
      reading.reject(position.line, "the line has a latency outside its first JSON object");
    } else if (object.parser.was_too_deep()) {
      reading.reject(position.line, object.parser.cause());
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else if ((object.has_prefix || !trim(line.substr(1)).starts_with('"')) &&
               !has_latency_key(object.object, reading.options)) {
      // Such as what Node's console prints of an object.
      reading.skip(position.line);
    } else {
      reading.reject(position.line, object.parser.cause());
    }
  }
  feed.mapper.finish();
}

}  // namespace

extern const Format jsonl_format{"jsonl", "One JSON object a line", is_json_lines, read_json_lines};

}  // namespace latdb
