// Log lines with key=value pairs, behind any prefix and among any chatter:
//
//   2026-03-01T09:30:00Z INFO request done op=decode seq_len=128 wall_us=1204 note="cold start"

#include <deque>

#include "src/formats/format.hpp"
#include "src/formats/record_mapper.hpp"
#include "src/input/timestamp.hpp"

namespace latdb {
namespace {

bool is_key_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '-' || c == '@' ||
         (c & 0x80) != 0;
}

bool is_number_and_unit(std::string_view text) {
  return !is_digit(text.back()) && spells_quantity(text);
}

class PairScanner {
 public:
  // Finds the pairs of `line`. A timestamp that starts the line becomes the field `log_time`.
  void scan(std::string_view line) {
    keys_.clear();
    values_.clear();
    unescaped_.clear();
    quote_is_open_ = false;
    rest_ = line;
    if (rest_.starts_with('#')) return;
    if (rest_.starts_with('[')) rest_.remove_prefix(1);
    const std::string_view start = rest_;
    const bool has_time = take_timestamp(rest_, DateOrder::day_first) ||
                          take_timestamp(rest_, DateOrder::month_first);
    const std::string_view time = start.substr(0, start.size() - rest_.size());
    if (has_time) add("log_time", time);
    while (const std::optional<std::string_view> key = take_key()) {
      add(*key, rest_.starts_with('"') || rest_.starts_with('\'') ? take_quoted() : take_bare());
    }
    if (has_time && keys_.size() == 1) keys_.clear();
  }

  std::span<const std::string_view> keys() const { return keys_; }
  std::span<const std::string_view> values() const { return values_; }
  bool quote_is_open() const { return quote_is_open_; }

  // The values of the scanned `line`, or none unless it ends in pairs with nothing between them.
  // Other words might join a value, as in "12 ms".
  std::vector<std::string_view> locate_values(std::string_view line) const {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const char* const next =
          i + 1 < keys_.size() ? keys_[i + 1].data() - 1 : line.data() + line.size();
      if (values_[i].data() + values_[i].size() != next) return {};
    }
    return values_;
  }

 private:
  void add(std::string_view key, std::string_view value) {
    keys_.push_back(key);
    values_.push_back(value);
  }

  // A key stands at the start of a word, so the query of a URL holds none.
  std::optional<std::string_view> take_key() {
    for (std::size_t sign = 0; (sign = rest_.find('=', sign)) != std::string_view::npos; ++sign) {
      const bool is_spaced = sign > 0 && rest_.substr(sign - 1).starts_with(" = ");
      const std::size_t end = is_spaced ? sign - 1 : sign;
      std::size_t start = end;
      while (start > 0 && is_key_character(rest_[start - 1])) --start;
      constexpr std::string_view before_key = " \t,;|:([{";
      if (start == end || (start > 0 && before_key.find(rest_[start - 1]) == before_key.npos)) {
        continue;
      }
      const std::string_view key = rest_.substr(start, end - start);
      rest_.remove_prefix(sign + (is_spaced ? 2 : 1));
      return key;
    }
    return std::nullopt;
  }

  std::string_view take_quoted() {
    const char quote = rest_.front();
    std::size_t end = 1;
    bool has_escape = false;
    for (; end < rest_.size() && rest_[end] != quote; ++end) {
      if (rest_[end] == '\\' && end + 1 < rest_.size()) has_escape = true, ++end;
    }
    quote_is_open_ = end == rest_.size();
    const std::string_view value = rest_.substr(1, end - 1);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    if (!has_escape) return value;
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t i = 0; i < value.size(); ++i) {
      const bool escapes_next = value[i] == '\\' && i + 1 < value.size() &&
                                (value[i + 1] == quote || value[i + 1] == '\\');
      plain += value[escapes_next ? ++i : i];
    }
    return plain;
  }

  bool key_starts_at(std::size_t at) const {
    std::size_t end = at;
    while (end < rest_.size() && is_key_character(rest_[end])) ++end;
    return end > at && !is_digit(rest_[at]) &&
           (rest_.substr(end).starts_with('=') || rest_.substr(end).starts_with(" = "));
  }

  std::size_t word_end(std::size_t at) const {
    for (; at < rest_.size() && !is_space(rest_[at]); ++at) {
      if ((rest_[at] == ',' || rest_[at] == ';' || rest_[at] == '|') && key_starts_at(at + 1))
        break;
    }
    return at;
  }

  // Drops the punctuation of the sentence around a value: "(took=3ms)," gives 3ms.
  static std::string_view without_punctuation(std::string_view value) {
    const bool has_bracket = value.find_first_of("([{") != std::string_view::npos;
    const std::size_t last = value.find_last_not_of(has_bracket ? ",;" : ",;)]}");
    return value.substr(0, last + 1);
  }

  std::string_view take_bare() {
    std::size_t end = word_end(0);
    if (end > 0 && end + 1 < rest_.size() && is_digit(rest_[end - 1]) && rest_[end] == ' ') {
      // The value may go on past a space: "12.5 ms", "2026-03-01 09:30:00".
      const std::size_t longer = word_end(end + 1);
      const std::string_view both = without_punctuation(rest_.substr(0, longer));
      if (longer > end + 1 && both.back() != '=' && !key_starts_at(end + 1) &&
          (is_number_and_unit(both) || parse_timestamp(both, DateOrder::day_first) ||
           parse_timestamp(both, DateOrder::month_first))) {
        end = longer;
      }
    }
    const std::string_view value = without_punctuation(rest_.substr(0, end));
    rest_.remove_prefix(end);
    return value;
  }

  std::string_view rest_;
  std::vector<std::string_view> keys_;
  std::vector<std::string_view> values_;
  std::deque<std::string> unescaped_;
  bool quote_is_open_ = false;
};

// A few settings printed above a list of numbers do not make the list a key=value log.
bool is_key_value_log(const Input& input, const ReadOptions&) {
  PairScanner pairs;
  std::size_t with_pairs = 0;
  std::size_t bare_values = 0;
  for (const std::string_view line : opening_lines(input, 20'000)) {
    pairs.scan(line);
    with_pairs += pairs.keys().empty() ? 0 : 1;
    bare_values += spells_quantity(line) ? 1 : 0;
  }
  return with_pairs > bare_values;
}

void read_key_value_log(Reading& reading) {
  LineReader lines(reading.input);
  PairScanner pairs;
  RecordMapper mapper(reading);
  while (const std::optional<std::string_view> text = lines.next()) {
    const std::string_view line = trim(*text);
    if (line.empty()) continue;
    pairs.scan(line);
    if (pairs.keys().empty()) {
      reading.skip(lines.position().line);
    } else if (pairs.quote_is_open() && lines.position().unterminated) {
      reading.skip_cut_short(lines.position().line);
    } else {
      mapper.set_fields(pairs.keys());
      mapper.add(pairs.values(), lines.position());
      lines.count_lines(mapper.add_plain_lines(*text, [&] { return pairs.locate_values(line); }));
    }
  }
  mapper.finish();
}

}  // namespace

extern const Format key_value_format{"key-value", is_key_value_log, read_key_value_log};

}  // namespace latdb
