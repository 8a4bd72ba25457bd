#include "src/read/tools/tool_json.hpp"

#include "src/read/input/line_reader.hpp"

namespace latdb {
namespace {

void use_object(Reading& reading, JsonCursor& cursor, JsonParser& parser, const JsonUser& use) {
  const std::optional<Json> json = parser.try_parse(cursor.take_value());
  if (json && json->is_object()) return use(*json, cursor.line());
  reading.reject(cursor.line(), json ? "a result is not a JSON object" : parser.cause());
}

void use_array(Reading& reading, JsonCursor& cursor, JsonParser& parser, const JsonUser& use) {
  for (cursor.enter('['); cursor.next_element();) use_object(reading, cursor, parser, use);
}

void read_object_lines(Reading& reading, const JsonUser& use) {
  LineReader lines(reading.input);
  JsonParser parser(reading.input);
  while (const std::optional<std::string_view> text = lines.next()) {
    const std::string_view line = trim(*text);
    const Position position = lines.position();
    if (line.empty()) continue;
    if (!line.starts_with('{')) {
      reading.skip(position.line);
    } else if (const std::optional<Json> json =
                   parser.try_parse(line.substr(0, line.size() - (line.ends_with("},") ? 1 : 0)))) {
      use(*json, position.line);
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else {
      reading.reject(position.line, parser.cause());
    }
  }
}

}  // namespace

void rename_context(Reading& reading, std::string_view from, std::string to) {
  StringMap& context = reading.receipt.context;
  if (const auto found = context.find(from); found != context.end()) {
    auto entry = context.extract(found);
    entry.key() = std::move(to);
    context.insert(std::move(entry));
  }
}

void read_results(Reading& reading, std::string_view key, const JsonUser& use) {
  JsonCursor cursor(reading.input);
  JsonParser parser(reading.input);
  while (next_document(reading, cursor)) {
    if (cursor.peek() == '[') {
      use_array(reading, cursor, parser, use);
      continue;
    }
    for (cursor.enter('{'); const std::optional<std::string> found = cursor.next_key();) {
      if (*found == key) {
        use_array(reading, cursor, parser, use);
      } else if (cursor.peek() == '[') {
        cursor.skip_value();
      } else {
        keep_context(reading, *found == "context" ? "" : *found, take_json(cursor, parser));
      }
    }
  }
}

void read_objects(Reading& reading, const JsonUser& use) {
  const JsonOutline first = opening_document(reading.input);
  if (!first.starts_with("[") && !first.starts_with("{\n")) return read_object_lines(reading, use);
  JsonCursor cursor(reading.input);
  JsonParser parser(reading.input);
  while (next_document(reading, cursor)) {
    (cursor.peek() == '[' ? use_array : use_object)(reading, cursor, parser, use);
  }
}

}  // namespace latdb
