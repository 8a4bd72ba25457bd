// Any line format, through the named groups of a regular expression:
//
//   --regex 'served (?P<name>\S+) in (?P<latency>\S+)'
//
// With a format file's record-start, a record runs on to the next line that starts one.

#include <re2/re2.h>
#include <simdjson.h>

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"

namespace latdb {
namespace {

std::map<int, std::string> named_groups(const RE2& pattern) {
  std::map<int, std::string> groups = pattern.CapturingGroupNames();
  if (groups.empty() && pattern.NumberOfCapturingGroups() == 1) groups[1] = "value";
  if (groups.empty()) throw Error("--regex needs a named group, such as (?P<wall_ms>[0-9.]+)");
  return groups;
}

class PatternReader {
 public:
  explicit PatternReader(Reading& reading)
      : reading_(reading),
        pattern_(compile_pattern("--regex", reading.options.regex)),
        groups_(named_groups(*pattern_)),
        mapper_(reading, {groups_.size() == 1 ? groups_.begin()->second : ""}),
        matches_(static_cast<std::size_t>(pattern_->NumberOfCapturingGroups()) + 1),
        unescaped_(groups_.size()) {
    for (const auto& [number, name] : groups_) cells_.emplace_back(name);
    mapper_.set_fields(cells_);
  }

  void read() {
    LineReader lines(reading_.input);
    if (reading_.options.record_start.empty()) {
      while (const std::optional<std::string_view> line = lines.next())
        add(*line, lines.position());
    } else {
      read_records(lines);
    }
    if (!has_matched_) refuse();
    mapper_.finish();
  }

 private:
  void read_records(LineReader& lines) {
    const std::shared_ptr<const RE2> start =
        compile_pattern("record-start", reading_.options.record_start);
    std::string record;
    Position position{1};
    while (const std::optional<std::string_view> line = lines.next()) {
      if (RE2::PartialMatch({line->data(), line->size()}, *start)) {
        add(record, position);
        record.clear();
        position = lines.position();
      } else if (lines.position().line > 1) {
        record += '\n';
      }
      record += *line;
      reading_.input.check_record_size(record.size(), position.line);
    }
    position.unterminated = lines.position().unterminated;
    Excerpt* const excerpt = reading_.input.excerpt();
    if (excerpt != nullptr && !excerpt->is_last && (excerpt->is_cut || !is_whole(record))) {
      excerpt->unfinished_record = position.line;
    } else {
      add(record, position);
    }
  }

  bool is_whole(const std::string& record) {
    return match(record) &&
           RE2::PartialMatch(record, *compile_pattern("record-end", reading_.options.record_end));
  }

  bool match(std::string_view record) {
    return pattern_->Match({record.data(), record.size()}, 0, record.size(), RE2::UNANCHORED,
                           matches_.data(), static_cast<int>(matches_.size()));
  }

  void add(std::string_view record, Position position) {
    if (!match(record)) {
      for (const std::string_view line : split(record, '\n')) {
        if (!trim(line).empty()) reading_.skip(position.line);
        ++position.line;
      }
      return;
    }
    has_matched_ = true;
    cells_.clear();
    for (const auto& [number, name] : groups_) {
      const re2::StringPiece match = matches_[static_cast<std::size_t>(number)];
      cells_.push_back(trim(unescape({match.data(), match.size()}, unescaped_[cells_.size()])));
    }
    mapper_.add(cells_, position);
  }

  // Text that is not validly escaped stays as it is.
  std::string_view unescape(std::string_view text, std::string& buffer) {
    const Escapes escapes = reading_.options.escapes;
    if (escapes == Escapes::none ||
        text.find(escapes == Escapes::csv ? '"' : '\\') == std::string_view::npos)
      return text;
    if (escapes == Escapes::csv) {
      static const RE2 doubled_quote("\"\"");
      RE2::GlobalReplace(&(buffer = text), doubled_quote, "\"");
    } else {
      std::string_view plain;
      const bool is_valid =
          json_.parse(fmt::format("\"{}\"", text)).get(plain) == simdjson::SUCCESS;
      buffer = is_valid ? plain : text;
    }
    return buffer;
  }

  [[noreturn]] void refuse() const {
    const std::string& format = reading_.receipt.format;
    const std::string& advice = reading_.options.record;
    throw Error("{}: no samples: {} matches no line{}{}", reading_.input.name(),
                format == "regex" ? "--regex" : "the " + format + " format",
                advice.empty() ? "" : ". Record times with: ", advice);
  }

  Reading& reading_;
  std::shared_ptr<const RE2> pattern_;
  std::map<int, std::string> groups_;
  Mapper mapper_;
  std::vector<re2::StringPiece> matches_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unescaped_;
  simdjson::dom::parser json_;
  bool has_matched_ = false;
};

}  // namespace

extern const Format regex_format{
    "regex", "Any lines, through --regex",
    [](const Input&, const ReadOptions& options) { return !options.regex.empty(); },
    [](Reading& reading) { PatternReader(reading).read(); }};

}  // namespace latdb
