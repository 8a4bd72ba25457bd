// One JSON object a line, perhaps behind a log prefix and among lines of chatter:
//
//   {"op":"get","latency_ms":12.5}

#include <algorithm>
#include <utility>

#include "src/formats/format.hpp"
#include "src/formats/json_pattern.hpp"
#include "src/formats/json_record.hpp"
#include "src/formats/record_mapper.hpp"
#include "src/formats/table_header.hpp"

namespace latdb {
namespace {

// Where the line's object starts. A prefix with key=value pairs makes the line a key=value record,
// and one with commas, other than in "09:30:00,123", a row of a table.
std::size_t object_start(std::string_view line) {
  if (line.starts_with("{\"") || line.starts_with("{ ") || line == "{}") return 0;
  std::size_t start = line.find_first_of("=,{");
  if (start != std::string_view::npos && start > 2 && line[start] == ',' &&
      line[start - 3] == ':') {
    start = line.find_first_of("=,{", start + 1);
  }
  const bool is_object = start != std::string_view::npos && line.substr(start).starts_with("{\"");
  return is_object && !line.starts_with('#') ? start : std::string_view::npos;
}

// Records cut out of an array keep their commas.
std::string_view without_final_comma(std::string_view line) {
  return line.ends_with("},") ? line.substr(0, line.size() - 1) : line;
}

// A table may have JSON in its last column.
bool has_table_header(const Input& input, const ReadOptions& options) {
  const std::optional<TableHeader> header = find_table_header(input, options, "\t;|");
  return header &&
         is_header_row(std::vector<std::string_view>(header->names.begin(), header->names.end()),
                       options);
}

bool is_json_lines(const Input& input, const ReadOptions& options) {
  const std::vector<std::string_view> lines = opening_lines(input, 5000);
  // A first record longer than the window.
  if (lines.empty()) return trim(input.window()).starts_with("{\"");
  const auto objects = std::count_if(lines.begin(), lines.end(), [](std::string_view line) {
    return object_start(line) != std::string_view::npos && without_final_comma(line).ends_with('}');
  });
  const auto pairs = std::count_if(lines.begin(), lines.end(), [](std::string_view line) {
    return object_start(line) == std::string_view::npos && line.find('=') != std::string_view::npos;
  });
  return objects > 0 && (objects >= pairs || lines.front().starts_with('{')) &&
         objects * 10 >= std::ssize(lines) - 100 &&
         (lines.front().starts_with('{') || !has_table_header(input, options));
}

void read_json_lines(Reading& reading) {
  LineReader lines(reading.input);
  JsonParser parser(reading.input);
  JsonRecord record;
  RecordMapper mapper(reading);
  JsonPattern pattern;
  bool fields_are_patterns = false;
  std::int64_t next_lesson_line = 0;
  while (const std::optional<std::string_view> text = lines.next()) {
    const Position position = lines.position();
    if (pattern.match(*text)) {
      if (!std::exchange(fields_are_patterns, true)) mapper.set_fields(pattern.paths());
      mapper.add(pattern.cells(), {position.line, false});
      lines.count_lines(mapper.add_plain_lines(*text, [&] { return pattern.locate_cells(*text); }));
      continue;
    }
    fields_are_patterns = false;
    const std::string_view line = without_final_comma(trim(*text));
    if (line.empty()) continue;
    const std::size_t start = object_start(line);
    if (start == std::string_view::npos) {
      reading.skip(position.line);
    } else if (const std::optional<Json> json = parser.try_parse(line.substr(start))) {
      record.assign(json->get_object().value_unsafe());
      mapper.set_fields(record.paths());
      mapper.add(record.cells(), {position.line, false});
      // Learning from every line would slow a file in which no two lines are alike.
      if (start == 0 && position.line >= next_lesson_line) {
        pattern.learn(*text, record.paths(), record.cells());
        next_lesson_line = position.line + 64;
      }
    } else if (parser.was_too_deep()) {
      reading.reject(position.line, parser.cause());
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else if (start > 0) {
      reading.skip(position.line);
    } else {
      reading.reject(position.line, parser.cause());
    }
  }
  mapper.finish();
}

}  // namespace

extern const Format jsonl_format{"jsonl", is_json_lines, read_json_lines};

}  // namespace latdb
