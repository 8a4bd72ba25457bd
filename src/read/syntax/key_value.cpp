// Log lines with key=value pairs, behind any prefix and among any chatter:
//
//   2026-03-01T09:30:00Z INFO request done op=decode seq_len=128 wall_us=1204 note="cold start"

#include <algorithm>
#include <array>
#include <deque>

#include "ext/values/timestamp.hpp"
#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/syntax/log_time.hpp"

namespace latdb {
namespace {

// A set of characters that costs one look-up to test.
class CharacterSet {
 public:
  constexpr explicit CharacterSet(std::string_view members, bool with_words = false) {
    for (std::size_t i = 0; with_words && i < has_.size(); ++i) {
      has_[i] = i >= 0x80 || is_letter(static_cast<char>(i)) || is_digit(static_cast<char>(i));
    }
    for (const char c : members) has_[static_cast<unsigned char>(c)] = true;
  }
  constexpr bool operator()(char c) const { return has_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> has_{};
};

constexpr CharacterSet is_key_character("_.-@", true);
constexpr CharacterSet may_precede_key(" \t,;|:([{");
constexpr CharacterSet may_end_value(" \t\n\v\f\r,;|");
constexpr CharacterSet may_be_punctuation(",;)]}.!");

bool is_number_and_unit(std::string_view text) {
  return spells_quantity(text) && !is_digit(text.back());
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
    const std::string_view time = key_starts_at(0) ? std::string_view() : take_log_time(rest_);
    if (!time.empty()) add(log_time_field, time);
    while (const std::optional<std::string_view> key = take_key()) {
      add(*key,
          rest_.starts_with('"') || rest_.starts_with('\'') ? take_quoted() : take_bare(*key));
    }
    if (!time.empty() && keys_.size() == 1) keys_.clear();
  }

  std::span<const std::string_view> keys() const { return keys_; }
  std::span<const std::string_view> values() const { return values_; }
  bool quote_is_open() const { return quote_is_open_; }

  // The values of the scanned `line`, or none unless it ends in pairs with nothing between them.
  // Other words might join a value, as in "12 ms".
  std::vector<std::string_view> locate_values(std::string_view line) const {
    if (keys_.front() == log_time_field) return {};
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
      const bool is_spaced = sign > 0 && has_spaced_sign_at(sign - 1);
      const std::size_t end = is_spaced ? sign - 1 : sign;
      std::size_t start = end;
      while (start > 0 && is_key_character(rest_[start - 1])) --start;
      if (start == end || (start > 0 && !may_precede_key(rest_[start - 1]))) continue;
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

  bool has_spaced_sign_at(std::size_t at) const {
    return at + 2 < rest_.size() && rest_[at] == ' ' && rest_[at + 1] == '=' &&
           rest_[at + 2] == ' ';
  }

  bool key_starts_at(std::size_t at) const {
    std::size_t end = at;
    while (end < rest_.size() && is_key_character(rest_[end])) ++end;
    return end > at && end < rest_.size() && !is_digit(rest_[at]) &&
           (rest_[end] == '=' || has_spaced_sign_at(end));
  }

  std::size_t word_end(std::size_t at) const {
    for (; at < rest_.size(); ++at) {
      if (may_end_value(rest_[at]) && (is_space(rest_[at]) || key_starts_at(at + 1))) break;
    }
    return at;
  }

  // Drops the punctuation of the sentence around a value: "(took=3ms)," gives 3ms. A name may end
  // in a full stop, so only a quantity loses that.
  static std::string_view without_punctuation(std::string_view value) {
    if (value.empty() || !may_be_punctuation(value.back())) return value;
    const std::string_view quantity = value.substr(0, value.find_last_not_of(",;)]}.!") + 1);
    if (spells_quantity(quantity)) return quantity;
    const bool has_bracket = value.find_first_of("([{") != std::string_view::npos;
    return value.substr(0, value.find_last_not_of(has_bracket ? ",;" : ",;)]}") + 1);
  }

  // The end of the word one space after `end`, or `end` if there is none or it is a key.
  std::size_t next_word_end(std::size_t end) const {
    if (end + 1 >= rest_.size() || rest_[end] != ' ' || key_starts_at(end + 1)) return end;
    const std::size_t next = word_end(end + 1);
    return next > end + 1 ? next : end;
  }

  // A value may go on past spaces: "12.5 ms", "1m 30s", "1 min 30 s", "2026-03-01 09:30:00".
  std::size_t value_end() const {
    const auto up_to = [this](std::size_t end) {
      return without_punctuation(rest_.substr(0, end));
    };
    std::size_t end = word_end(0);
    for (std::size_t next = 0; end > 0 && (next = next_word_end(end)) > end; end = next) {
      if (is_digit(rest_[end - 1])) {
        const std::string_view both = up_to(next);
        if (is_number_and_unit(both)) continue;
        const bool is_date = parse_timestamp(both, DateOrder::day_first) ||
                             parse_timestamp(both, DateOrder::month_first);
        return is_date ? next : end;
      }
      if (!is_digit(rest_[end + 1])) break;
      if (is_digit(rest_[next - 1])) next = next_word_end(next);
      if (!is_number_and_unit(up_to(next))) break;
    }
    return end;
  }

  // "0.001, 0.528 : 0.002", whose first part ends at `end`.
  std::size_t attempts_end(std::size_t end) const {
    while (end > 0) {
      const std::size_t gap = rest_.substr(end).starts_with(" : ") ? end + 2 : end;
      const std::size_t next = gap > end || rest_[end - 1] == ',' ? next_word_end(gap) : gap;
      if (next == gap) break;
      end = next;
    }
    return end;
  }

  std::string_view take_bare(std::string_view key) {
    const std::size_t end = lists_attempts(key) ? attempts_end(value_end()) : value_end();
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

class KeyValueScanner final : public RecordScanner {
 public:
  bool scan(std::string_view& text, ScannedRecord& record) override {
    pairs_.scan(trim(take_line(text)));
    record.paths.assign(pairs_.keys().begin(), pairs_.keys().end());
    record.set_texts(pairs_.values());
    return !record.paths.empty();
  }
  std::vector<std::string_view> locate_cells(std::string_view line) override {
    return pairs_.locate_values(trim(line));
  }

 private:
  PairScanner pairs_;
};

void read_key_value_log(Reading& reading) {
  LineReader lines(reading.input);
  PairScanner pairs;
  LogLines log(reading);
  Mapper mapper(reading, {.log = &log});
  mapper.read_ahead([] { return std::make_unique<KeyValueScanner>(); });
  for (; const std::optional<std::string_view> text = lines.next();
       lines.count_lines(mapper.add_parsed_lines())) {
    const std::string_view line = trim(*text);
    if (line.empty()) continue;
    pairs.scan(line);
    log.add(line, lines.position().line, !pairs.keys().empty());
    if (pairs.keys().empty()) {
      reading.skip(lines.position().line);
    } else if (pairs.quote_is_open() && lines.position().unterminated) {
      reading.skip_cut_short(lines.position().line);
    } else {
      mapper.set_fields(pairs.keys());
      mapper.add(pairs.values(), lines.position());
    }
  }
  mapper.finish();
}

}  // namespace

extern const Format key_value_format{"key-value", "Lines of key=value pairs", is_key_value_log,
                                     read_key_value_log};

}  // namespace latdb
