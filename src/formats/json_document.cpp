// JSON that is not laid out a record to a line, streamed whatever its size:
//
//   [{"op":"get","latency_ms":12.5}, ...]       an array of records, or of numbers
//   {"host":"a","samples":[{...}, ...]}         such an array inside an object
//   { "op": "get", ... } { "op": "put", ... }   objects one after another, as jq prints them

#include <algorithm>
#include <utility>

#include "src/formats/format.hpp"
#include "src/formats/json_record.hpp"
#include "src/formats/record_mapper.hpp"
#include "src/input/json_cursor.hpp"

namespace latdb {
namespace {

// How far down an object the array of records is looked for.
constexpr int deepest_wrapper = 4;

// Whether `element`, the first of the array `key`, is a latency or a record with one.
bool holds_latency(Json element, std::string_view key, const ReadOptions& options) {
  const auto is_latency = [&](std::string_view path, const Cell& cell) {
    const Field field(path);
    return options.value.empty() ? could_be_latency(field, cell) : field.is_called(options.value);
  };
  JsonRecord record;
  simdjson::dom::object object;
  if (element.get(object) != simdjson::SUCCESS) return is_latency(key, record.cell_of(element));
  record.assign(object);
  for (std::size_t i = 0; i < record.cells().size(); ++i) {
    if (is_latency(record.paths()[i], record.cells()[i])) return true;
  }
  return false;
}

class DocumentReader {
 public:
  explicit DocumentReader(Reading& reading)
      : reading_(reading), cursor_(reading.input), parser_(reading.input), mapper_(reading) {}

  // `chatter` is the number of lines above the JSON, not counting blank ones.
  void read(std::size_t chatter, bool is_wrapped) {
    for (; chatter > 0; --chatter) reading_.skip(cursor_.skip_line());
    for (char first = 0; (first = cursor_.peek()) != '\0';) {
      if (first == '[') {
        read_array("value");
      } else if (first == '{' && is_wrapped) {
        read_wrapper();
      } else if (first == '{') {
        add(take(), "value");
      } else {
        reading_.skip(cursor_.skip_line());
      }
    }
    mapper_.finish();
  }

 private:
  Json take() {
    const std::string_view text = cursor_.take_value();
    return parser_.parse(text, cursor_.line());
  }

  // A value that is no object is a record with the one field `name`.
  void add(Json value, std::string_view name) {
    const Position position{cursor_.line(), false};
    if (simdjson::dom::object object; value.get(object) == simdjson::SUCCESS) {
      record_.assign(object);
      mapper_.set_fields(record_.paths());
      mapper_.add(record_.cells(), position);
    } else {
      JsonRecord scalar;
      const Cell cell = scalar.cell_of(value);
      mapper_.set_fields({&name, 1});
      mapper_.add({&cell, 1}, position);
    }
  }

  void read_array(std::string_view name) {
    for (cursor_.enter('['); cursor_.next_element();) add(take(), name);
  }

  // Reads the one member that is an array of latencies. The scalar members are its context.
  void read_wrapper() {
    has_read_array_ = false;
    read_members(1);
    if (!has_read_array_) {
      throw Error(
          "{}: no samples: none of {} is an array with a latency; name its field with --value",
          reading_.input.name(), listed(keys_));
    }
  }

  void read_members(int depth) {
    for (cursor_.enter('{'); const std::optional<std::string> key = cursor_.next_key();) {
      const bool is_listed = keys_.size() < 100;
      if (is_listed) keys_.push_back(*key);
      const char first = cursor_.peek();
      if (first == '[') {
        if (read_array_if_wanted(*key) && std::exchange(has_read_array_, true)) {
          throw Error("{}: several arrays hold latencies, among {}; extract one, as with jq .{}",
                      reading_.input.name(), listed(keys_), *key);
        }
      } else if (first == '{' && depth < deepest_wrapper) {
        read_members(depth + 1);
      } else if (first != '{' && depth == 1 && is_listed) {
        reading_.receipt.context[*key] = record_.cell_of(take()).as_text();
      } else {
        cursor_.skip_value();
      }
    }
  }

  bool read_array_if_wanted(const std::string& key) {
    cursor_.enter('[');
    if (!cursor_.next_element()) return false;
    const Json first = take();
    const bool wanted = holds_latency(first, key, reading_.options);
    if (wanted) add(first, key);
    while (cursor_.next_element()) wanted ? add(take(), key) : cursor_.skip_value();
    return wanted;
  }

  Reading& reading_;
  JsonCursor cursor_;
  JsonParser parser_;
  JsonRecord record_;
  RecordMapper mapper_;
  std::vector<std::string> keys_;
  bool has_read_array_ = false;
};

bool has_array_of_latencies(simdjson::dom::object object, const ReadOptions& options, int depth) {
  for (const auto [key, value] : object) {
    simdjson::dom::object inner;
    if (Json first; value.is_array() && value.at(0).get(first) == simdjson::SUCCESS) {
      if (holds_latency(first, key, options)) return true;
    } else if (depth < deepest_wrapper && value.get(inner) == simdjson::SUCCESS) {
      if (has_array_of_latencies(inner, options, depth + 1)) return true;
    }
  }
  return false;
}

// The JSON in the window. If it is a single value, a few lines of chatter may stand around it.
struct Document {
  std::string_view text;
  std::size_t lines_above = 0;
};

Document find_document(const Input& input) {
  constexpr std::size_t most_bytes_below = 200;
  const std::string_view window = trim(input.window());
  std::size_t lines_above = 0;
  for (const std::string_view line : opening_lines(input, 50)) {
    if (line == "[" || line == "{" || line.starts_with("[{")) {
      const std::string_view rest =
          window.substr(static_cast<std::size_t>(line.data() - window.data()));
      const std::size_t length = json_value_length(rest);
      if (length == std::string_view::npos) return {rest, lines_above};
      const std::string_view below = rest.substr(length);
      if (below.size() > most_bytes_below || below.find_first_of("{[=") != below.npos) break;
      return {rest.substr(0, length), lines_above};
    }
    if (line.find('{') != std::string_view::npos) break;
    ++lines_above;
  }
  return {window};
}

// Whether `text` is a single object that holds an array, rather than a series of records.
bool is_wrapper(std::string_view text, const Input& input, const ReadOptions& options) {
  if (!text.starts_with('{') || text.find('[') == std::string_view::npos) return false;
  const std::size_t length = json_value_length(text);
  if (length != std::string_view::npos && length < text.size()) return false;
  JsonParser parser(input);
  const std::optional<Json> whole = length == text.size() ? parser.try_parse(text) : std::nullopt;
  return !whole || has_array_of_latencies(whole->get_object().value_unsafe(), options, 1) ||
         !holds_latency(*whole, {}, options);
}

bool is_json_document(const Input& input, const ReadOptions& options) {
  const std::string_view text = find_document(input).text;
  if (text.starts_with('[')) {
    const std::string_view inside = trim(text.substr(1));
    if (inside.starts_with('{') || inside == "]") return true;
    // Logs start with "[12.5]" or "[2026-..." too, but the bracket is not their whole text.
    const std::size_t length = json_value_length(text);
    return length == text.size() || (length == std::string_view::npos && !input.at_end());
  }
  if (!text.starts_with('{')) return false;
  const std::size_t line_end = text.find('\n');
  return is_wrapper(text, input, options) ||
         (line_end != std::string_view::npos && !trim(text.substr(0, line_end)).ends_with('}') &&
          json_value_length(text) > line_end);
}

void read_json_document(Reading& reading) {
  const Document document = find_document(reading.input);
  const bool is_wrapped = is_wrapper(document.text, reading.input, reading.options);
  DocumentReader(reading).read(document.lines_above, is_wrapped);
}

}  // namespace

extern const Format json_format{"json", is_json_document, read_json_document};

}  // namespace latdb
