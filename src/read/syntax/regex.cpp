// Any line format, through the named groups of a regular expression:
//
//   --regex 'served (?P<name>\S+) in (?P<latency>\S+)'
//
// With a format file's record-start, a record runs on to the next line that starts one.

#include "ext/values/exact_time.hpp"
#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/syntax/record_pairs.hpp"

namespace latdb {
namespace {

class PatternScanner final : public RecordScanner {
 public:
  // `carried` is the value of the format's `carry` field at the first record.
  explicit PatternScanner(const ReadOptions& options, std::string carried = {})
      : pattern_("--regex", options.regex, options.escapes),
        bounds_(options),
        carry_(group("carry", options.carry)),
        end_mark_(group("ts-is-end", options.ts_is_end)),
        ts_(end_mark_ ? group("ts-is-end", "ts") : std::nullopt),
        value_(pattern_.index_of(options.value)),
        unit_(options.unit ? options.unit : Field(options.value).unit),
        carried_(std::move(carried)) {}

  std::span<const std::string_view> names() const { return pattern_.names(); }
  const RecordBounds& bounds() const { return bounds_; }

  // Sets cells(), if the pattern matches.
  bool match(std::string_view record) {
    if (!pattern_.match(record)) return false;
    const std::span<std::string_view> cells = pattern_.cells();
    if (carry_ && cells[*carry_].empty()) cells[*carry_] = carried_;
    if (end_mark_ && ts_ && value_ && !cells[*end_mark_].empty())
      move_to_start(cells[*ts_], cells[*value_]);
    return true;
  }
  std::span<const std::string_view> cells() { return pattern_.cells(); }

  const std::string& carried() const { return carried_; }
  // Whether the last match gives the `carry` field another value. carry_on() adopts it.
  bool changes_carried() { return carry_ && cells()[*carry_] != carried_; }
  void carry_on() { carried_ = carry_ ? cells()[*carry_] : ""; }

  bool scan(std::string_view& text, ScannedRecord& record) override {
    const bool is_known_start = text.data() == next_start_;
    std::string_view lines = take_line(text);
    record.lines = 1;
    if (!bounds_.has_single_lines()) {
      if (!is_known_start && !bounds_.starts_record(lines)) return false;
      for (next_start_ = nullptr;; ++record.lines) {
        if (text.empty()) return false;  // The record may go on in the next chunk.
        std::string_view rest = text;
        const std::string_view line = take_line(rest);
        if (bounds_.starts_record(line)) break;
        lines = {lines.data(), line.data() + line.size()};
        text = rest;
      }
      next_start_ = text.data();
    }
    if (!match(lines) || changes_carried()) return false;
    record.paths.assign(names().begin(), names().end());
    record.set_texts(cells());
    return true;
  }

 private:
  std::optional<std::size_t> group(std::string_view key, std::string_view name) const {
    const std::optional<std::size_t> index = pattern_.index_of(name);
    if (!index && !name.empty()) throw Error("{} needs a group {} in regex", key, in_quotes(name));
    return index;
  }

  // Only Unix time can be moved here, since how to read a date is decided later. Any other is
  // dropped, so that no end passes for a start.
  void move_to_start(std::string_view& ts, std::string_view latency) {
    const std::optional<Picoseconds> end =
        parse_number(ts) ? clock_reading(text_cell(ts), std::nullopt) : std::nullopt;
    const std::optional<Picoseconds> time = clock_reading(text_cell(latency), unit_);
    start_.clear();
    if (end && time)
      start_ = number_text(Number::real(in_microseconds(*end - *time).as_real() / 1e6));
    ts = start_;
  }

  RecordPattern pattern_;
  RecordBounds bounds_;
  // Indexes of groups.
  std::optional<std::size_t> carry_;
  std::optional<std::size_t> end_mark_;
  std::optional<std::size_t> ts_;
  std::optional<std::size_t> value_;
  std::optional<Unit> unit_;
  std::string carried_;
  std::string start_;
  const char* next_start_ = nullptr;  // Of the record that ended the last.
};

class PatternReader {
 public:
  explicit PatternReader(Reading& reading)
      : reading_(reading),
        lines_(reading.input),
        pattern_(reading.options),
        mapper_(reading, {pattern_.names().size() == 1 ? std::string(pattern_.names()[0]) : ""}) {
    const ReadOptions& options = reading.options;
    if (!options.regex_before.empty() || !options.regex_after.empty())
      mapper_.set_fields(pairs_.emplace(reading).names());
    mapper_.set_fields(pattern_.names());
    read_ahead();
  }

  void read() {
    for (; const std::optional<std::string_view> line = lines_.next(); add_parsed_lines())
      pattern_.bounds().has_single_lines() ? read_line(*line) : read_record(std::string(*line));
    if (!has_matched_) refuse();
    if (pairs_) pairs_->finish();
    mapper_.finish();
  }

 private:
  enum class Kind : std::uint8_t { other, first_half, second_half, whole };

  void read_ahead() {
    mapper_.read_ahead([&options = reading_.options, carried = carried_ahead_] {
      return std::make_unique<PatternScanner>(options, carried);
    });
  }

  // What was parsed ahead holds only while the carried field has the value that it was parsed with.
  // Starting anew pays only for a value that lasts.
  void add_parsed_lines() {
    constexpr std::int64_t lasting_records = 200;
    if (carried_ahead_ != pattern_.carried()) {
      if (++records_since_change_ < lasting_records) return;
      carried_ahead_ = pattern_.carried();
      read_ahead();
    }
    lines_.count_lines(mapper_.add_parsed_lines());
  }

  // Of a record that `regex` does not match.
  Kind half_kind(std::string_view record, bool may_be_first) const {
    if (pairs_ && pairs_->is_second_half(record)) return Kind::second_half;
    return may_be_first ? Kind::first_half : Kind::other;
  }

  void read_line(std::string_view line) {
    add(pattern_.match(line) ? Kind::whole : half_kind(line, pairs_ && pairs_->is_first_half(line)),
        line, lines_.position());
  }

  // `record` is its first line.
  void read_record(std::string record) {
    Position position = lines_.position();
    bool has_next = pattern_.bounds().complete(record, lines_, reading_.input);
    Kind kind = Kind::whole;
    if (!pattern_.match(record)) {
      const bool may_be_first = pairs_ && pairs_->is_first_half(record);
      if (may_be_first) has_next = pattern_.bounds().extend(record, lines_, reading_.input);
      kind = half_kind(record, may_be_first);
    }
    position.unterminated = lines_.position().unterminated;
    Excerpt* const excerpt = reading_.input.excerpt();
    if (!has_next && excerpt != nullptr && !excerpt->is_last &&
        (excerpt->is_cut || kind < Kind::second_half || !has_end(record))) {
      excerpt->unfinished_record = reading_.input.wrapped_line(position.line);
    } else {
      add(kind, record, position);
    }
  }

  bool has_end(std::string_view record) const {
    return RE2::PartialMatch({record.data(), record.size()},
                             *compile_pattern("record-end", reading_.options.record_end));
  }

  void add(Kind kind, std::string_view record, Position position) {
    if (pairs_ && kind == Kind::first_half) pairs_->remember(record, position.line);
    if (kind < Kind::second_half) return skip(record, position.line);
    has_matched_ = true;
    if (position.unterminated && !has_end(record)) return reading_.skip_cut_short(position.line);
    if (pairs_ && kind == Kind::second_half) {
      mapper_.set_fields(pairs_->names());
      return mapper_.add(pairs_->complete(record, position.line), position);
    }
    if (pairs_) mapper_.set_fields(pattern_.names());
    const bool is_change = pattern_.changes_carried();
    // As after a table's header, a log that grows is read on behind this record.
    if (is_change) reading_.note_header(position.line);
    mapper_.add(pattern_.cells(), position);
    if (!is_change) return;
    pattern_.carry_on();
    records_since_change_ = 0;
  }

  void skip(std::string_view record, std::int64_t number) {
    for (const std::string_view line : split(record, '\n')) {
      if (!trim(line).empty()) reading_.skip(number);
      ++number;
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
  LineReader lines_;
  PatternScanner pattern_;
  std::optional<RecordPairs> pairs_;
  Mapper mapper_;
  std::string carried_ahead_;
  std::int64_t records_since_change_ = 0;
  bool has_matched_ = false;
};

}  // namespace

extern const Format regex_format{
    "regex", "Any lines, through --regex",
    [](const Input&, const ReadOptions& options) { return !options.regex.empty(); },
    [](Reading& reading) { PatternReader(reading).read(); }};

}  // namespace latdb
