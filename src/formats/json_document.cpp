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

class DocumentReader {
 public:
  explicit DocumentReader(Reading& reading)
      : reading_(reading), cursor_(reading.input), parser_(reading.input), mapper_(reading) {}

  void read(bool is_wrapped) {
    while (cursor_.peek() != '\0') {
      if (cursor_.peek() == '[') {
        read_array("value");
      } else if (is_wrapped) {
        read_wrapper();
      } else {
        add(take(), "value");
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

  bool has_latency(Json element, const std::string& key) {
    const auto is_latency = [this](std::string_view path, const Cell& cell) {
      const Field field(path);
      const std::string& wanted = reading_.options.value;
      return wanted.empty() ? could_be_latency(field, cell) : field.is_called(wanted);
    };
    simdjson::dom::object object;
    if (element.get(object) != simdjson::SUCCESS) return is_latency(key, record_.cell_of(element));
    record_.assign(object);
    for (std::size_t i = 0; i < record_.cells().size(); ++i) {
      if (is_latency(record_.paths()[i], record_.cells()[i])) return true;
    }
    return false;
  }

  // Reads the one member that is an array of latencies. The scalar members are its context.
  void read_wrapper() {
    std::optional<std::string> chosen;
    std::vector<std::string> keys;
    for (cursor_.enter('{'); const std::optional<std::string> key = cursor_.next_key();) {
      if (keys.size() < 100) keys.push_back(*key);
      if (cursor_.peek() == '{') {
        cursor_.skip_value();
      } else if (cursor_.peek() != '[') {
        if (keys.size() < 100)
          reading_.receipt.context[*key] = record_.cell_of(take()).as_text();
        else
          cursor_.skip_value();
      } else if (read_array_if_wanted(*key) && std::exchange(chosen, key).has_value()) {
        throw Error("{}: several arrays hold latencies, among {}; extract one, as with jq .{}",
                    reading_.input.name(), listed(keys), *key);
      }
    }
    if (!chosen) {
      throw Error(
          "{}: no samples: none of {} is an array with a latency; name its field with --value",
          reading_.input.name(), listed(keys));
    }
  }

  bool read_array_if_wanted(const std::string& key) {
    cursor_.enter('[');
    if (!cursor_.next_element()) return false;
    const Json first = take();
    const bool wanted = has_latency(first, key);
    if (wanted) add(first, key);
    while (cursor_.next_element()) wanted ? add(take(), key) : cursor_.skip_value();
    return wanted;
  }

  Reading& reading_;
  JsonCursor cursor_;
  JsonParser parser_;
  JsonRecord record_;
  RecordMapper mapper_;
};

// Whether the file is a single object that holds an array, rather than a series of records.
bool is_wrapper(const Input& input) {
  const std::string_view text = trim(input.window());
  if (!text.starts_with('{') || text.find('[') == std::string_view::npos) return false;
  const std::size_t length = json_value_length(text);
  if (length != std::string_view::npos && length < text.size()) return false;
  JsonParser parser(input);
  const std::optional<Json> whole = length == text.size() ? parser.try_parse(text) : std::nullopt;
  if (!whole) return true;
  const simdjson::dom::object object = whole->get_object().value_unsafe();
  bool has_array = false;
  for (const auto [key, value] : object) {
    if (value.is_number() && Field(key).role == Role::latency) return false;
    has_array = has_array || value.is_array();
  }
  return has_array;
}

bool is_json_document(const Input& input, const ReadOptions&) {
  const std::string_view text = trim(input.window());
  if (text.starts_with('[')) {
    const std::string_view inside = trim(text.substr(1));
    if (inside.starts_with('{') || inside == "]") return true;
    // Logs start with "[12.5]" or "[2026-..." too, but the bracket is not their whole text.
    const std::size_t length = json_value_length(text);
    return length == text.size() || (length == std::string_view::npos && !input.at_end());
  }
  if (!text.starts_with('{')) return false;
  const std::size_t line_end = text.find('\n');
  return is_wrapper(input) ||
         (line_end != std::string_view::npos && !trim(text.substr(0, line_end)).ends_with('}') &&
          json_value_length(text) > line_end);
}

}  // namespace

extern const Format json_format{"json", is_json_document, [](Reading& reading) {
                                  const bool is_wrapped = is_wrapper(reading.input);
                                  DocumentReader(reading).read(is_wrapped);
                                }};

}  // namespace latdb
