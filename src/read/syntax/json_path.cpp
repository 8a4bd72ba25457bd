// JSON whose records --records leads to, streamed whatever its size:
//
//   --records 'data[].spans[]'    {"data":[{"host":"a","spans":[{...}, ...]}, ...]}

#include "src/read/format.hpp"
#include "src/read/input/json_cursor.hpp"
#include "src/read/syntax/json_feed.hpp"
#include "src/read/syntax/json_outline.hpp"
#include "src/read/syntax/json_values.hpp"

namespace latdb {
namespace {

// The keys along `path`. It takes every element of an array on its way, with or without a [].
std::vector<std::string> keys_along(std::string_view path) {
  std::vector<std::string> keys;
  for (std::string_view step : split(path, '.')) {
    while (step.ends_with("[]")) step.remove_suffix(2);
    if (!step.empty()) keys.emplace_back(step);
  }
  return keys;
}

class PathReader {
 public:
  explicit PathReader(Reading& reading)
      : reading_(reading),
        keys_(keys_along(reading.options.records)),
        cursor_(reading.input),
        parser_(reading.input, !reading.options.start.empty()),
        feed_(reading) {}

  void read() {
    while (cursor_.peek() == '[' || next_document(reading_, cursor_)) walk(0, 0);
    if (!has_records_) refuse();
    feed_.mapper.finish();
  }

 private:
  // Reads the value here, to which `step` keys have led.
  void walk(std::size_t step, std::size_t depth) {
    const char first = cursor_.peek();
    if (depth == limits::json_depth) {
      reading_.input.fail(cursor_.line(),
                          fmt::format("JSON nested deeper than the limit of {}", depth));
    } else if (first == '[') {
      for (cursor_.enter('['); cursor_.next_element();) walk(step, depth + 1);
    } else if (step == keys_.size()) {
      add(take());
    } else if (first == '{') {
      walk_members(step, depth);
    } else {
      cursor_.skip_value();
    }
  }

  Json take() { return take_json(cursor_, parser_); }

  void add(Json value) {
    if (value.is_null()) return;
    has_records_ = true;
    record_.assign(value, keys_.empty() ? "value" : std::string_view(keys_.back()));
    record_.keep_spellings(parser_.text());
    feed_.add(record_, cursor_.line());
  }

  void walk_members(std::size_t step, std::size_t depth) {
    const std::size_t outer_fields = feed_.outer.size();
    const std::optional<std::string_view> text = cursor_.peek_value();
    const std::optional<Json> whole = text ? parser_.try_parse(*text) : std::nullopt;
    if (whole) {
      JsonTexts texts(parser_.text());
      for (const auto [key, value] : members_of(*whole)) {
        const std::string_view own_text = texts.next_member_value();
        if (key != keys_[step]) add_outer(key, value, own_text, depth);
      }
    }
    bool is_past_records = false;
    for (cursor_.enter('{'); const std::optional<std::string> key = cursor_.next_key();) {
      if (step >= furthest_step_) note_key(*key, step);
      if (*key == keys_[step]) {
        walk(step + 1, depth + 1);
        is_past_records = true;
      } else if (whole || cursor_.peek() == '[' || !cursor_.peek_value()) {
        cursor_.skip_value();
      } else if (const Json value = take();
                 add_outer(*key, value, parser_.text(), depth) && is_past_records) {
        reading_.note_of(*key, fmt::format("these stand after {} in an object of more than {} MiB, "
                                           "and were not applied to its samples",
                                           keys_[step], limits::record_bytes / limits::mebibyte));
      }
    }
    feed_.outer.shorten_to(outer_fields);
  }

  // What the document itself says is context, rather than a field of each sample.
  bool add_outer(std::string_view key, Json value, std::string_view text, std::size_t depth) {
    if (value.is_array()) return false;
    if (depth == 0) keep_context(reading_, std::string(key), value);
    record_.assign(value, key);
    record_.keep_spellings(text);
    bool is_news = false;
    for (std::size_t i = 0; i < record_.cells().size(); ++i) {
      if (record_.cells()[i].text.starts_with('[') && record_.cells()[i].kind == Cell::Kind::json)
        continue;
      const std::string path = value.is_object()
                                   ? fmt::format("{}{}{}", key, path_separator, record_.paths()[i])
                                   : std::string(key);
      is_news |= feed_.outer.add(Field(path), record_.cells()[i], depth > 0);
    }
    return is_news;
  }

  void note_key(const std::string& key, std::size_t step) {
    if (std::exchange(furthest_step_, step) < step) keys_seen_.clear();
    if (keys_seen_.size() < 100) keys_seen_.insert(key);
  }

  [[noreturn]] void refuse() const {
    const bool lacks_key = !keys_seen_.empty() && !keys_seen_.contains(keys_[furthest_step_]);
    throw Error("{}: no samples: there are no records at {}{}", reading_.input.name(),
                in_quotes(reading_.options.records),
                lacks_key
                    ? fmt::format("; in the place of {} the keys are {}", keys_[furthest_step_],
                                  listed(std::vector(keys_seen_.begin(), keys_seen_.end())))
                    : "");
  }

  Reading& reading_;
  std::vector<std::string> keys_;
  JsonCursor cursor_;
  JsonParser parser_;
  JsonRecord record_;
  JsonFeed feed_;
  bool has_records_ = false;
  // For the message, if the path leads nowhere.
  std::size_t furthest_step_ = 0;
  std::set<std::string> keys_seen_;
};

}  // namespace

extern const Format json_path_format{
    "json", "JSON: an array of records or numbers, or what --records names",
    [](const Input& input, const ReadOptions& options) {
      return !options.records.empty() &&
             (opening_document(input) || trim(input.window()).starts_with('['));
    },
    [](Reading& reading) { PathReader(reading).read(); }};

}  // namespace latdb
