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

// Each thread has its own, since those that share an RE2 wait for one another.
class PatternScanner final : public RecordScanner {
 public:
  explicit PatternScanner(const ReadOptions& options)
      : options_(options),
        pattern_(compile_pattern("--regex", options.regex)),
        groups_(named_groups(*pattern_)),
        matches_(static_cast<std::size_t>(pattern_->NumberOfCapturingGroups()) + 1),
        unescaped_(groups_.size()) {
    for (const auto& [number, name] : groups_) names_.emplace_back(name);
    if (!options.record_start.empty())
      start_ = compile_pattern("record-start", options.record_start);
  }

  std::span<const std::string_view> names() const { return names_; }
  bool starts_record(std::string_view line) const {
    return RE2::PartialMatch({line.data(), line.size()}, *start_);
  }

  // Sets cells(), if the pattern matches.
  bool match(std::string_view record) {
    const auto search = [&](RE2::Anchor anchor) {
      return pattern_->Match({record.data(), record.size()}, 0, record.size(), anchor,
                             matches_.data(), static_cast<int>(matches_.size()));
    };
    // Where a match starts with the record, that spares RE2 two passes to find it.
    if (!(was_at_start_ && search(RE2::ANCHOR_START)) && !search(RE2::UNANCHORED))
      return was_at_start_ = false;
    was_at_start_ = matches_.front().data() == record.data();
    cells_.clear();
    for (const auto& [number, name] : groups_) {
      const re2::StringPiece match = matches_[static_cast<std::size_t>(number)];
      cells_.push_back(trim(unescape({match.data(), match.size()}, unescaped_[cells_.size()])));
    }
    return true;
  }
  std::span<const std::string_view> cells() const { return cells_; }

  bool scan(std::string_view& text, ScannedRecord& record) override {
    const bool is_known_start = text.data() == next_start_;
    std::string_view lines = take_line(text);
    record.lines = 1;
    if (start_) {
      if (!is_known_start && !starts_record(lines)) return false;
      for (next_start_ = nullptr;; ++record.lines) {
        if (text.empty()) return false;  // The record may go on in the next chunk.
        std::string_view rest = text;
        const std::string_view line = take_line(rest);
        if (starts_record(line)) break;
        lines = {lines.data(), line.data() + line.size()};
        text = rest;
      }
      next_start_ = text.data();
    }
    if (!match(lines)) return false;
    record.paths = names_;
    record.set_texts(cells_);
    return true;
  }

 private:
  // Text that is not validly escaped stays as it is.
  std::string_view unescape(std::string_view text, std::string& buffer) {
    const Escapes escapes = options_.escapes;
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

  const ReadOptions& options_;
  std::shared_ptr<const RE2> pattern_;
  std::shared_ptr<const RE2> start_;
  std::map<int, std::string> groups_;
  std::vector<std::string_view> names_;
  std::vector<re2::StringPiece> matches_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unescaped_;
  simdjson::dom::parser json_;
  bool was_at_start_ = false;         // The last match.
  const char* next_start_ = nullptr;  // Of the record that ended the last.
};

class PatternReader {
 public:
  explicit PatternReader(Reading& reading)
      : reading_(reading),
        pattern_(reading.options),
        mapper_(reading, {pattern_.names().size() == 1 ? std::string(pattern_.names()[0]) : ""}) {
    mapper_.set_fields(pattern_.names());
    mapper_.read_ahead([&reading] { return std::make_unique<PatternScanner>(reading.options); });
  }

  void read() {
    LineReader lines(reading_.input);
    for (; const std::optional<std::string_view> line = lines.next();
         lines.count_lines(mapper_.add_parsed_lines())) {
      reading_.options.record_start.empty() ? add(*line, lines.position())
                                            : read_record(std::string(*line), lines);
    }
    if (!has_matched_) refuse();
    mapper_.finish();
  }

 private:
  // `record` is its first line.
  void read_record(std::string record, LineReader& lines) {
    Position position = lines.position();
    std::optional<std::string_view> next;
    while ((next = lines.peek()) && !pattern_.starts_record(*next)) {
      (record += '\n') += lines.next().value_or("");
      reading_.input.check_record_size(record.size(), position.line);
    }
    position.unterminated = lines.position().unterminated;
    Excerpt* const excerpt = reading_.input.excerpt();
    if (!next && excerpt != nullptr && !excerpt->is_last &&
        (excerpt->is_cut || !pattern_.match(record) || !has_end(record))) {
      excerpt->unfinished_record = reading_.input.wrapped_line(position.line);
    } else {
      add(record, position);
    }
  }

  bool has_end(std::string_view record) const {
    return RE2::PartialMatch({record.data(), record.size()},
                             *compile_pattern("record-end", reading_.options.record_end));
  }

  void add(std::string_view record, Position position) {
    if (pattern_.match(record)) {
      has_matched_ = true;
      if (position.unterminated && !has_end(record)) return reading_.skip_cut_short(position.line);
      return mapper_.add(pattern_.cells(), position);
    }
    for (const std::string_view line : split(record, '\n')) {
      if (!trim(line).empty()) reading_.skip(position.line);
      ++position.line;
    }
  }

  [[noreturn]] void refuse() const {
    const std::string& format = reading_.receipt.format;
    const std::string& advice = reading_.options.record;
    throw Error("{}: no samples: {} matches no line{}{}", reading_.input.name(),
                format == "regex" ? "--regex" : "the " + format + " format",
                advice.empty() ? "" : ". Record times with: ", advice);
  }

  Reading& reading_;
  PatternScanner pattern_;
  Mapper mapper_;
  bool has_matched_ = false;
};

}  // namespace

extern const Format regex_format{
    "regex", "Any lines, through --regex",
    [](const Input&, const ReadOptions& options) { return !options.regex.empty(); },
    [](Reading& reading) { PatternReader(reading).read(); }};

}  // namespace latdb
