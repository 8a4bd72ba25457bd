// JSON that is not laid out a record to a line, streamed whatever its size:
//
//   [{"op":"get","latency_ms":12.5}, ...]       an array of records, or of numbers
//   {"host":"a","samples":[{...}, ...]}         such an array inside an object
//   { "op": "get", ... } { "op": "put", ... }   objects one after another, as jq prints them

#include <algorithm>
#include <utility>

#include "src/read/format.hpp"
#include "src/read/input/json_cursor.hpp"
#include "src/read/sniff/latency_choice.hpp"
#include "src/read/syntax/json_feed.hpp"
#include "src/read/syntax/json_outline.hpp"
#include "src/read/syntax/json_values.hpp"

namespace latdb {
namespace {

// How far down an object the array of records is looked for.
constexpr int deepest_wrapper = 4;

// An array may start with failures, so this many of its elements may show a latency.
constexpr std::size_t elements_surveyed = 1000;

bool is_latency_member(const Field& field, const Cell& cell, const ReadOptions& options) {
  return options.value.empty() ? could_be_latency(field, cell)
                               : options.calls(field, options.value);
}

// Whether `element`, of the array `key`, is a latency or a record with one.
bool holds_latency(Json element, std::string_view key, const ReadOptions& options) {
  JsonRecord record;
  record.assign(element, key);
  for (std::size_t i = 0; i < record.cells().size(); ++i) {
    if (is_latency_member(Field(record.paths()[i]), record.cells()[i], options)) return true;
  }
  return false;
}

class DocumentReader {
 public:
  explicit DocumentReader(Reading& reading)
      : reading_(reading),
        cursor_(reading.input),
        parser_(reading.input, !reading.options.start.empty()),
        whole_parser_(reading.input, !reading.options.start.empty()),
        feed_(reading) {}

  // Lets members that stand after the array describe it too, if `text` is the whole wrapper.
  void look_ahead(std::string_view text) {
    if (json_value_length(text) != text.size()) return;
    const std::optional<Json> whole = parser_.try_parse(text);
    if (!whole) return;
    const simdjson::dom::object object = whole->get_object().value_unsafe();
    JsonTexts texts(parser_.text());
    for (const auto [key, value] : object) {
      const std::string_view own_text = texts.next_member_value();
      if (!value.is_object() && !value.is_array())
        feed_.outer.add(Field(key), record_.cell_of(value, own_text));
    }
  }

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
    feed_.mapper.finish();
  }

 private:
  struct Array {
    std::string key;
    std::size_t length = 0;
    bool has_latencies = false;
    bool has_records = false;
  };

  // A value of a wrapper that is small enough to be parsed whole.
  struct Held {
    std::vector<Held> members() const {
      std::vector<Held> all;
      JsonTexts texts(text);
      for (const auto [key, inner] : members_of(value))
        all.push_back({inner, texts.next_member_value()});
      return all;
    }

    Json value;
    std::string_view text;
  };

  Json take() { return take_json(cursor_, parser_); }

  void add(Json value, std::string_view name) {
    record_.assign(value, name);
    record_.keep_spellings(parser_.text());
    columns_.append_row(record_);
    feed_.add(record_, cursor_.line());
  }

  void read_array(std::string_view name) {
    for (cursor_.enter('['); cursor_.next_element();) add(take(), name);
  }

  // Reads the one member that is an array of latencies. The scalar members are its context.
  void read_wrapper() {
    array_read_.reset();
    const std::optional<std::string_view> text = cursor_.peek_value();
    const std::optional<Json> whole = text ? whole_parser_.try_parse(*text) : std::nullopt;
    whole_text_ = whole ? whole_parser_.text() : "";
    read_members(1, whole ? std::optional(Held{*whole, whole_text_}) : std::nullopt);
    if (!array_read_) {
      const bool has_numbers = !number_fields_.empty() && reading_.options.value.empty();
      throw Error("{}: no samples: none of {} is an array with a latency{}", reading_.input.name(),
                  listed(keys_),
                  has_numbers
                      ? fmt::format(". If one of {} is one operation's time, name it with --value",
                                    listed(number_fields_))
                      : "");
    }
    if (own_latency_.empty()) return;
    if (has_own_name_ && cursor_.line() == 1 && reading_.options.from.empty()) {
      throw Error(
          "{0}: the object has a {1} of its own and an array, {2}: pass --from jsonl to read "
          "it as one record, or --from json to read {2}",
          reading_.input.name(), own_latency_, *array_read_);
    }
    reading_.note(fmt::format("the samples are those in {}, without the {} beside it", *array_read_,
                              own_latency_));
  }

  // `whole` is the object itself, unless it is too large to hold.
  void read_members(int depth, std::optional<Held> whole) {
    const std::size_t outer_fields = feed_.outer.size();
    const bool had_read_array = array_read_.has_value();
    std::vector<Array> arrays;
    JsonColumns columns;
    const std::vector<Held> held = whole ? whole->members() : std::vector<Held>();
    cursor_.enter('{');
    for (std::size_t i = 0; const std::optional<std::string> key = cursor_.next_key(); ++i) {
      const bool is_listed = keys_.size() < 100;
      if (is_listed) keys_.push_back(*key);
      const char first = cursor_.peek();
      if (first == '[' && columns.has(*key)) {
        cursor_.skip_value();
      } else if (first == '[') {
        Array array = read_array_if_wanted(*key, whole);
        if (array.has_latencies) {
          columns = std::exchange(columns_, {});
          std::erase_if(arrays, [&](const Array& earlier) { return columns.has(earlier.key); });
        }
        if (array.has_latencies || (array.length > 0 && arrays.size() < 100)) {
          arrays.push_back(std::move(array));
        }
      } else if (first == '{' && depth < deepest_wrapper) {
        read_members(depth + 1, whole ? std::optional(held.at(i)) : std::nullopt);
      } else if (first != '{' && (is_listed || feed_.outer.describes_samples(Field(*key)))) {
        read_scalar(Field(*key), depth, array_read_ && !had_read_array);
      } else {
        cursor_.skip_value();
      }
    }
    account_for(arrays);
    feed_.outer.shorten_to(outer_fields);
  }

  void read_scalar(const Field& field, int depth, bool follows_samples) {
    const Json value = take();
    const Cell cell = record_.cell_of(value, parser_.text());
    if (feed_.outer.add(field, cell) && follows_samples) {
      reading_.note(fmt::format("{} stands after the array {} and was not applied to its samples",
                                field.name, *array_read_));
    }
    if (depth > 1) return;
    reading_.receipt.context[field.path] = cell.as_text();
    has_own_name_ |= field.role == Role::name;
    if (field.role == Role::latency && is_latency_member(field, cell, reading_.options)) {
      own_latency_ = field.name;
    }
  }

  Array read_array_if_wanted(const std::string& key, std::optional<Held> parent) {
    Array array{key};
    Survey opening;
    for (cursor_.enter('['); cursor_.next_element(); ++array.length) {
      if (array.has_latencies) {
        add(take(), key);
      } else if (opening.is_full(elements_surveyed)) {
        cursor_.skip_value();
      } else {
        const Json element = take();
        array.has_records |= element.is_object();
        record_.assign(element, key);
        record_.keep_spellings(parser_.text());
        opening.add(std::make_shared<Fields>(record_.paths().begin(), record_.paths().end()),
                    record_.cells(), {{cursor_.line(), false}});
        array.has_latencies = holds_latency(element, key, reading_.options);
        if (array.length == 0) note_number_fields();
        if (array.has_latencies && !array.has_records && parent) find_columns(*parent, key);
        if (array.has_latencies) start_array(key, opening);
      }
    }
    return array;
  }

  // Those of `record_` itself, not of its inner objects, as what --value might name.
  void note_number_fields() {
    for (std::size_t i = 0; i < record_.cells().size() && number_fields_.size() < 100; ++i) {
      const Field field(record_.paths()[i]);
      if (may_be_chosen(field, record_.cells()[i]) && !field.is_statistic && !field.is_rate &&
          field.path == field.name)
        number_fields_.push_back(field.name);
    }
  }

  // The other arrays of `parent` that have a value for each element of `key`.
  void find_columns(const Held& parent, std::string_view key) {
    simdjson::dom::array values;
    if (parent.value[key].get(values) != simdjson::SUCCESS) return;
    const std::size_t length = length_of(values);
    JsonTexts texts(parent.text);
    for (const auto [other_key, other] : members_of(parent.value)) {
      const std::string_view text = texts.next_member_value();
      simdjson::dom::array array;
      if (other_key != key && other.get(array) == simdjson::SUCCESS && length_of(array) == length &&
          !(*array.begin()).is_object())
        columns_.add(other_key, array, text);
    }
  }

  void start_array(const std::string& key, const Survey& opening) {
    if (std::exchange(array_read_, key)) {
      throw Error("{}: several arrays hold latencies, among {}; choose one, as with --records {}",
                  reading_.input.name(), listed(keys_), as_shell_word(key + "[]"));
    }
    for (const Survey::Record& record : opening.records()) {
      // The last is still in `record_`, with its arrays.
      const bool is_last = &record == &opening.records().back();
      JsonRecord earlier;
      for (std::size_t i = 0; !is_last && i < record.cells.size(); ++i)
        earlier.append((*record.fields)[i].path, record.cells[i]);
      columns_.append_row(is_last ? record_ : earlier);
      feed_.add(is_last ? record_ : earlier, record.origin.position.line);
    }
  }

  // Of the `arrays` of one object, those that were not read may be further columns of the samples.
  void account_for(const std::vector<Array>& arrays) {
    const auto read = std::ranges::find_if(arrays, &Array::has_latencies);
    for (const Array& array : arrays) {
      if (array.has_latencies) continue;
      const bool is_column =
          read != arrays.end() && !read->has_records && read->length == array.length;
      const Field field(array.key);
      if (is_column && (feed_.outer.describes_samples(field) || field.role >= Role::failed)) {
        throw Error(
            "{0}: the arrays {1} and {2} look like columns, in an object of more than {3} MiB; "
            "make records of them, as with "
            "jq '[.{1}, .{2}] | transpose | map({{{1}: .[0], {2}: .[1]}})'",
            reading_.input.name(), array.key, read->key, limits::record_bytes / limits::mebibyte);
      }
      if (is_column || array.has_records) {
        reading_.note(fmt::format("the array {} has no latency and was not read", array.key));
      }
    }
  }

  Reading& reading_;
  JsonCursor cursor_;
  JsonParser parser_;
  JsonParser whole_parser_;
  std::string whole_text_;
  JsonRecord record_;
  JsonFeed feed_;
  JsonColumns columns_;  // Beside the array that is being read.
  std::vector<std::string> keys_;
  std::vector<std::string> number_fields_;
  std::optional<std::string> array_read_;
  // The outermost object may itself be a record.
  std::string own_latency_;
  bool has_own_name_ = false;
};

bool has_array_of_latencies(simdjson::dom::object object, const ReadOptions& options, int depth) {
  for (const auto [key, value] : object) {
    simdjson::dom::object inner;
    if (simdjson::dom::array array; value.get(array) == simdjson::SUCCESS) {
      std::size_t count = 0;
      for (const Json element : array) {
        if (count++ == elements_surveyed) break;
        if (holds_latency(element, key, options)) return true;
      }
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
  if (parser.was_too_deep()) return false;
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
  DocumentReader reader(reading);
  if (is_wrapped) reader.look_ahead(document.text);
  reader.read(document.lines_above, is_wrapped);
}

}  // namespace

extern const Format json_format{"json",
                                "JSON: an array of records or numbers, or what --records names",
                                is_json_document, read_json_document};

}  // namespace latdb
