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

void read_json_lines(Reading& reading) {
  LineReader lines(reading.input);
  JsonParser parser(reading.input, !reading.options.start.empty());
  JsonRecord record;
  JsonFeed feed(reading);
  while (const std::optional<std::string_view> text = lines.next()) {
    const Position position = lines.position();
    const std::string_view line = without_final_comma(trim(*text));
    if (line.empty()) continue;
    const std::size_t start = object_start(line);
    if (start == std::string_view::npos) {
      reading.skip(position.line);
      continue;
    }
    // A log that puts text before the object may put some after it.
    std::string_view object = line.substr(start);
    if (start > 0) object = object.substr(0, json_value_length(object));
    if (start > 0 && has_latency_key(line.substr(start + object.size()), reading.options)) {
      reading.reject(position.line, "the line has a latency outside its first JSON object");
    } else if (const std::optional<Json> json = parser.try_parse(object)) {
      record.assign(json->get_object().value_unsafe());
      if (start > 0) add_log_time(record, line.substr(0, start));
      if (!feed.add(record, position.line) || start > 0) continue;
      lines.count_lines(feed.mapper.add_like_lines(*text, {LineSyntax::Kind::json},
                                                   [&] { return locate_values(object); }));
    } else if (parser.was_too_deep()) {
      reading.reject(position.line, parser.cause());
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else if (start > 0 && !has_latency_key(object, reading.options)) {
      reading.skip(position.line);
    } else {
      reading.reject(position.line, parser.cause());
    }
  }
  feed.mapper.finish();
}

}  // namespace

extern const Format jsonl_format{"jsonl", "One JSON object a line", is_json_lines, read_json_lines};

}  // namespace latdb
