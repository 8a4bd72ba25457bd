// One number or duration a line, perhaps under a heading that names it:
//
//   latency_ms
//   12.5

#include <algorithm>
#include <utility>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/sniff/latency_choice.hpp"

namespace latdb {
namespace {

std::string_view unquoted(std::string_view line) {
  const bool is_quoted = line.size() >= 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? trim(line.substr(1, line.size() - 2)) : line;
}

bool is_one_word(std::string_view line) { return std::none_of(line.begin(), line.end(), is_space); }

// "12" from "12 # slow".
std::string_view without_remark(std::string_view line) {
  const std::size_t mark = line.find('#');
  if (mark == std::string_view::npos) return line;
  const std::string_view value = trim(line.substr(0, mark));
  return spells_quantity(value) ? value : line;
}

// ">5000" or "~12".
bool is_rough_value(std::string_view line) {
  for (const std::string_view sign : {"<=", ">=", "<", ">", "~", "≤", "≥", "≈"}) {
    if (line.starts_with(sign)) return spells_quantity(trim(line.substr(sign.size())));
  }
  return false;
}

// Includes values that are unusable, so that they are reported and not passed over.
bool is_meant_as_value(std::string_view line) {
  if (parse_duration(line, Unit::us) || spells_quantity(line) || text_cell(line).is_missing() ||
      is_rough_value(line) || is_spreadsheet_error(line))
    return true;
  if (line.starts_with('-') || line.starts_with('+')) line.remove_prefix(1);
  return is_one_of(lowered(line), {"nan", "inf", "infinity"}) ||
         (!line.empty() && is_digit(line.front()) &&
          line.find_first_of(" \t:") == std::string_view::npos);
}

bool is_heading(std::string_view line, const ReadOptions& options) {
  if (line.empty() || line.size() > 40 || is_digit(line.front()) ||
      line.find_first_of(is_one_word(line) ? "=:" : "=0123456789") != std::string_view::npos) {
    return false;
  }
  return names_latency(Field(line), options);
}

// Whether the line announces durations, whatever --value asks for: "p99 of writes (us):".
bool announces_durations(std::string_view line) {
  if (line.ends_with(':')) line.remove_suffix(1);
  const std::size_t bracket = line.find_last_of("([");
  return is_heading(line, {}) || lowered(line).ends_with(" latency") ||
         (bracket != std::string_view::npos &&
          parse_unit(line.substr(bracket + 1, line.size() - bracket - 2)));
}

bool is_value_list(const Input& input, const ReadOptions& options) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  const auto values = std::ranges::count_if(
      lines, [](std::string_view line) { return spells_quantity(without_remark(unquoted(line))); });
  const auto comments =
      std::ranges::count_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  // A stack trace's lines start with # too.
  const bool may_be_list = values > 0 || comments == std::ssize(lines);
  return !lines.empty() &&
         ((may_be_list && (values + comments) * 3 >= std::ssize(lines)) ||
          (is_heading(unquoted(lines.front()), options) && is_one_word(lines.front())));
}

// Without a heading, nothing shows that "7,1204" or "7 120" is one number.
void require_one_column(const Reading& reading, std::string_view line, Position position) {
  if (reading.options.decimal_mark != DecimalMark::unknown ||
      line.find_first_of(", ") == std::string_view::npos || parse_duration(line) ||
      !spells_quantity(line)) {
    return;
  }
  reading.input.fail(position.line,
                     in_quotes(line) +
                         " could be one number or several columns: pass --decimal-mark comma or "
                         "point for a number, or name the columns with --columns");
}

// Where most lines go on after their number, as "12.5 ms (cached)", those that do not are only some
// of the samples.
void require_mostly_bare(const Input& input) {
  std::int64_t bare = 0;
  std::vector<std::string_view> longer;
  for (const std::string_view line : opening_lines(input, Excerpt::opening_records)) {
    if (is_meant_as_value(without_remark(unquoted(line)))) {
      ++bare;
    } else if (const std::string_view word = line.substr(0, line.find_first_of(" \t"));
               spells_quantity(word) && !contains(word, ":")) {
      longer.push_back(line);
    }
  }
  if (bare == 0 || std::ssize(longer) <= bare + 1) return;
  throw Error(
      "{}: no samples: {} nothing but a number, and {} have more after it, such as {}. To read "
      "both, remove the rest of those lines, or put a # before it",
      input.name(), counted(bare, "line has", "lines have"), with_commas(std::ssize(longer)),
      in_quotes(longer.front()));
}

class ValueScanner final : public RecordScanner {
 public:
  explicit ValueScanner(std::string name) : name_(std::move(name)) {}

  bool scan(std::string_view& text, ScannedRecord& record) override {
    const std::string_view line = trim(take_line(text));
    record.paths = {name_};
    record.set_texts({&line, 1});
    return !line.empty() && is_digit(line.front()) &&
           line.find_first_of(",# ") == std::string_view::npos && parse_duration(line, Unit::us);
  }
  std::vector<std::string_view> locate_cells(std::string_view line) override {
    return {trim(line)};
  }

 private:
  std::string name_;
};

void set_value_field(Mapper& mapper, const std::string& name) {
  const std::string_view field = name;
  mapper.set_fields({&field, 1});
  mapper.read_ahead([name] { return std::make_unique<ValueScanner>(name); });
}

void read_value_list(Reading& reading) {
  if (reading.options.from.empty()) require_mostly_bare(reading.input);
  LineReader lines(reading.input);
  std::string name = "value";
  std::optional<Mapper> mapper;
  // A lone word is chatter after the last value, but a bad value between two.
  std::vector<std::pair<std::int64_t, std::string>> words;
  std::optional<std::pair<std::int64_t, std::string>> other_heading;
  std::string title;  // What announced this list, and may do so again.
  while (const std::optional<std::string_view> text = lines.next()) {
    if (trim(*text).empty()) continue;
    const std::string_view line = without_remark(unquoted(trim(*text)));
    const Position position = lines.position();
    if (is_meant_as_value(line)) {
      if (other_heading) {
        reading.input.fail(other_heading->first,
                           in_quotes(other_heading->second) +
                               " starts a list of something else; give each list its own file");
      }
      if (name == "value") require_one_column(reading, without_remark(trim(*text)), position);
      if (!mapper) set_value_field(mapper.emplace(reading, Dialect{name}), name);
      for (const auto& [line_number, word] : std::exchange(words, {})) {
        const std::string_view cell = word;
        mapper->add({&cell, 1}, Position{line_number, false});
      }
      mapper->add({&line, 1}, position);
      lines.count_lines(mapper->add_parsed_lines());
    } else if (is_heading(line, reading.options) &&
               (!mapper || Field(line).stem == Field(name).stem)) {
      // A heading that comes again may have another unit.
      name = trim(line.substr(line.starts_with('#') ? 1 : 0));
      if (mapper) {
        set_value_field(*mapper, name);
        reading.note_header(position.line);
      }
      other_heading.reset();
    } else if (announces_durations(line)) {
      if (!mapper) title = line;
      if (line != title) other_heading.emplace(position.line, line);
      reading.skip(position.line);
    } else if (mapper && is_one_word(line) && is_letter(line.front()) && words.size() < 100) {
      words.emplace_back(position.line, line);
    } else {
      reading.skip(position.line);
    }
  }
  for (const auto& [line_number, word] : words) reading.skip(line_number);
  if (mapper) mapper->finish();
}

}  // namespace

extern const Format values_format{"values", "One time a line", is_value_list, read_value_list};

}  // namespace latdb
