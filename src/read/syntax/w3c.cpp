// The W3C's extended log format, in which a directive names the fields of the lines below it:
//
//   #Fields: date time cs-method cs-uri-stem cs-uri-query sc-status time-taken
//   2026-03-01 10:00:01 GET /clip size=3 200 31
//
// formats/w3c.toml says what the fields mean.

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"

namespace latdb {
namespace {

// Values lie between tabs if the line has any, and else between spaces. They may be in quotes.
void split_w3c_values(std::string_view line, std::vector<std::string_view>& values) {
  const char delimiter = line.find('\t') == std::string_view::npos ? ' ' : '\t';
  const char closing[] = {'"', delimiter, '\0'};
  for (values.clear(); !line.empty();) {
    std::size_t end = line.starts_with('"') ? line.find(closing, 1) : std::string_view::npos;
    if (end != std::string_view::npos) {
      ++end;
    } else {
      end = line.starts_with('"') && line.ends_with('"') ? line.size() : line.find(delimiter);
    }
    const std::string_view value = line.substr(0, end);
    line.remove_prefix(std::min(value.size() + 1, line.size()));
    const bool is_quoted = value.size() > 1 && value.starts_with('"') && value.ends_with('"');
    if (!value.empty() || delimiter == '\t')
      values.push_back(is_quoted ? value.substr(1, value.size() - 2) : trim(value));
  }
}

// Makes records of the lines under one #Fields. The time joins its date, which the standard has in
// UTC. The query joins its path, where it is masked as that of any URL.
class W3cScanner final : public RecordScanner {
 public:
  explicit W3cScanner(std::vector<std::string> names = {})
      : names_(std::move(names)),
        date_(place_of("date")),
        time_(date_ ? place_of("time") : std::nullopt),
        path_(place_of("cs-uri-stem")),
        query_(path_ ? place_of("cs-uri-query") : std::nullopt) {}

  const std::vector<std::string>& names() const { return names_; }
  std::size_t value_count() const { return values_.size(); }

  // Returns whether `line` has a value for each field.
  bool split(std::string_view line, ScannedRecord& record) {
    split_w3c_values(line, values_);
    if (values_.size() != names_.size()) return false;
    if (date_ && time_) {
      values_[*date_] =
          moment_.assign(values_[*date_]).append(" ").append(values_[*time_]).append("Z");
    }
    if (path_ && query_ && !is_one_of(values_[*query_], {"-", ""}))
      values_[*path_] = url_.assign(values_[*path_]).append("?").append(values_[*query_]);
    record.paths.clear();
    record.cells.clear();
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (i == time_ || i == query_) continue;
      record.paths.emplace_back(names_[i]);
      record.cells.push_back(text_cell(values_[i]));
    }
    return true;
  }

  bool scan(std::string_view& text, ScannedRecord& record) override {
    const std::string_view line = trim(take_line(text));
    return !line.starts_with('#') && split(line, record);
  }

 private:
  std::optional<std::size_t> place_of(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    if (found == names_.end()) return std::nullopt;
    return static_cast<std::size_t>(found - names_.begin());
  }

  std::vector<std::string> names_;
  std::optional<std::size_t> date_;
  std::optional<std::size_t> time_;
  std::optional<std::size_t> path_;
  std::optional<std::size_t> query_;
  std::vector<std::string_view> values_;
  std::string moment_;
  std::string url_;
};

class W3cReader {
 public:
  explicit W3cReader(Reading& reading) : reading_(reading), mapper_(reading) {}

  void read() {
    LineReader lines(reading_.input);
    for (; const std::optional<std::string_view> text = lines.next();
         lines.count_lines(mapper_.add_parsed_lines())) {
      const std::string_view line = trim(*text);
      if (line.starts_with('#')) {
        read_directive(line, lines.position().line);
      } else if (!line.empty()) {
        read_entry(line, lines.position());
      }
    }
    mapper_.finish();
  }

 private:
  void read_directive(std::string_view text, std::int64_t line) {
    if (text.starts_with("#Software:")) {
      software_line_ = line;
      software_ = text;
      std::erase_if(software_, [](char c) { return !is_letter(c); });
    }
    if (!text.starts_with("#Fields:")) return;
    // The writer decides the unit, so a log that is read on needs that line too.
    reading_.note_header(std::exchange(software_line_, std::nullopt).value_or(line));
    const std::string writer = contains(text, "x-edge-") ? "CloudFront" : software_;
    if (writer_.value_or(writer) != writer) {
      reading_.input.fail(line,
                          "another program's log starts here, whose unit may differ; give "
                          "each its own file");
    }
    writer_ = writer;
    std::vector<std::string_view> words;
    split_words(text.substr(text.find(':') + 1), words);
    if (std::ranges::equal(words, scanner_.names())) return;
    scanner_ = W3cScanner({words.begin(), words.end()});
    mapper_.read_ahead([fresh = scanner_] { return std::make_unique<W3cScanner>(fresh); });
  }

  void read_entry(std::string_view text, Position position) {
    if (scanner_.split(text, record_)) {
      mapper_.set_fields(record_.paths);
      mapper_.add(record_.cells, {position});
    } else if (position.unterminated) {
      reading_.skip_cut_short(position.line);
    } else if (std::ranges::none_of(text, is_digit)) {
      reading_.skip(position.line);
    } else {
      reading_.reject(position.line,
                      !writer_ ? "no #Fields line stands above this one"
                               : fmt::format("#Fields names {} fields, and the line has {}",
                                             scanner_.names().size(), scanner_.value_count()));
    }
  }

  Reading& reading_;
  Mapper mapper_;
  W3cScanner scanner_;
  ScannedRecord record_;
  std::string software_;                       // Without its version.
  std::optional<std::int64_t> software_line_;  // If no #Fields has followed it yet.
  std::optional<std::string> writer_;          // Of the last #Fields.
};

}  // namespace

extern const Format w3c_format{"w3c", "Lines under a #Fields directive", nullptr,
                               [](Reading& reading) { W3cReader(reading).read(); }};

}  // namespace latdb
