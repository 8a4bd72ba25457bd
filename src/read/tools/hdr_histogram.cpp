// HdrHistogram's interval log, with a whole histogram on each line:
//
//   #[StartTime: 1790000000.000 (seconds since epoch)]
//   Tag=read,0.000,1.000,0.900,HISTFAAAACV4nJNp...
//
// And its table of percentiles, as in a .hgrm file or the output of wrk2:
//
//          Value     Percentile TotalCount 1/(1-Percentile)
//          2.000 0.500000000000        500           2.00

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/tools/hdr_encoding.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

// Neither format states a unit, but some tools that write them have only one.
Unit unit_of_histograms(const Reading& reading) {
  const Input& input = reading.input;
  if (input.opens_with_mark("Detailed Percentile spectrum:")) return Unit::ms;  // wrk2
  if (reading.options.unit) return *reading.options.unit;
  if (input.opens_with_mark("#[Logged with jHiccup")) return Unit::ns;
  if (input.opens_with_mark("#[Logging for: ")) return Unit::us;  // YCSB
  throw Error(
      "{}: an HdrHistogram does not say what unit its values have; pass --unit ns, us, ms or s",
      input.name());
}

class IntervalLogReader {
 public:
  explicit IntervalLogReader(Reading& reading)
      : reading_(reading), unit_(unit_of_histograms(reading)), record_(reading, "value") {}

  void read() {
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> text = lines.next()) {
      const std::string_view line = trim(*text);
      if (line.starts_with('#')) {
        read_comment(line);
      } else if (!line.empty() && !contains(line, "StartTimestamp")) {
        read_interval(line, lines.position());
      }
    }
    record_.finish();
  }

 private:
  void read_comment(std::string_view line) {
    const std::string_view rest = trim(line.substr(line.find(':') + 1));
    const std::string_view word = rest.substr(0, rest.find_first_of(" ]"));
    if (line.starts_with("#[StartTime:")) start_s_ = parse_number(word), base_s_.reset();
    if (line.starts_with("#[BaseTime:")) base_s_ = parse_number(word);
    if (line.starts_with("#[Logging for:")) operation_ = word;
  }

  void read_interval(std::string_view line, Position position) {
    const std::vector<std::string_view> cells = split(line, ',');
    const bool has_tag = line.starts_with("Tag=");
    const std::optional<Number> offset =
        cells.size() == (has_tag ? 5 : 4) ? parse_number(cells[has_tag ? 1 : 0]) : std::nullopt;
    std::vector<HdrBucket> buckets;
    try {
      if (!offset)
        throw Error("the line does not have a start, a length, a maximum and a histogram");
      buckets = decode_hdr_histogram(cells.back());
    } catch (const Error& error) {
      if (position.unterminated) return reading_.skip_cut_short(position.line);
      return reading_.reject(position.line,
                             fmt::format("the histogram cannot be read: {}", error.what()));
    }
    const std::optional<double> moment = moment_of(offset->as_real());
    for (const HdrBucket& bucket : buckets) {
      record_.start(position.line);
      record_.name("tag", has_tag ? cells[0].substr(4) : std::string_view(operation_));
      if (moment) record_.date("start", number_cell(Number::real(*moment)), Unit::s);
      record_.time("value", number_cell(bucket.value), unit_);
      record_.add(bucket.count);
    }
  }

  // Without a BaseTime, an interval's start counts from 1970 if it is large enough for that.
  std::optional<double> moment_of(double offset_s) const {
    if (base_s_) return base_s_->as_real() + offset_s;
    if (offset_s >= 1e9) return offset_s;
    return start_s_ ? std::optional(start_s_->as_real() + offset_s) : std::nullopt;
  }

  Reading& reading_;
  Unit unit_;
  ToolRecord record_;
  std::optional<Number> start_s_;
  std::optional<Number> base_s_;
  std::string operation_;
};

bool is_interval_log(const Input& input, const ReadOptions&) {
  return std::ranges::any_of(opening_lines(input, 20), [](std::string_view line) {
    const std::string_view last = line.substr(line.rfind(',') + 1);
    return last == "\"Interval_Compressed_Histogram\"" ||
           ((last.starts_with("HISTF") || last.starts_with("DHIST")) &&
            std::ranges::count(line, ',') >= 3 && last.size() > 40);
  });
}

bool is_percentile_header(std::string_view line) {
  if (!contains(line, "1/(1-")) return false;
  const std::string lower = lowered(line);
  return contains(lower, "count") && contains(lower, "percentile)");
}

// The library writes spaces or commas between them, and a spreadsheet semicolons or quotes.
std::vector<std::string_view> percentile_cells(std::string_view line) {
  std::vector<std::string_view> cells = split(line, contains(line, ";") ? ';' : ',');
  if (cells.size() == 1) split_words(line, cells);
  for (std::string_view& cell : cells) {
    cell = trim(cell);
    if (cell.size() >= 2 && cell.front() == '"') cell = cell.substr(1, cell.size() - 2);
  }
  return cells;
}

// The samples between two rows are taken to have the later row's value.
class PercentileTableReader {
 public:
  explicit PercentileTableReader(Reading& reading)
      : reading_(reading), unit_(unit_of_histograms(reading)), record_(reading, "value") {}

  void read() {
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> text = lines.next()) {
      const std::string_view line = trim(*text);
      if (is_percentile_header(line)) {
        require_whole_table();
        table_line_ = lines.position().line;
        counted_ = 0;
      } else if (line.starts_with("#[")) {
        require_whole_table();
        table_line_ = 0;
      } else if (table_line_ > 0 && !line.empty()) {
        read_row(line, lines.position().line);
      } else {
        read_remark(line);
      }
    }
    require_whole_table();
    record_.finish();
  }

 private:
  void read_row(std::string_view line, std::int64_t line_number) {
    const std::vector<std::string_view> cells = percentile_cells(line);
    const std::int64_t total = cells.size() >= 3 ? parse_digits(cells[2]).value_or(-1) : -1;
    const std::optional<Number> fraction = total < 0 ? std::nullopt : parse_number(cells[1]);
    if (!fraction || fraction->as_real() > 1 || total < counted_)
      reading_.input.fail(line_number,
                          "the row is not a value, a percentile and a TotalCount that never falls");
    if (fraction->as_real() == 1 &&
        (cells.size() == 3 || !starts_with_one_of(cells[3], "0123456789")))
      table_line_ = 0;
    const std::int64_t count = total - std::exchange(counted_, total);
    if (count == 0 || is_uncorrected_) return;
    record_.start(line_number);
    record_.time("value", text_cell(cells[0]), unit_);
    record_.add(count);
  }

  // wrk2's lines around the tables.
  void read_remark(std::string_view line) {
    if (contains(line, "(HdrHistogram")) is_uncorrected_ = contains(line, "Uncorrected");
    if (is_uncorrected_)
      reading_.note("wrk2's uncorrected table is of the same requests, and was not read");
    if (line.starts_with("Socket errors") || line.starts_with("Non-2xx"))
      reading_.note(fmt::format("the table does not tell failures apart, and wrk2 reports {}",
                                in_quotes(line)));
  }

  void require_whole_table() const {
    if (table_line_ > 0 && counted_ > 0)
      reading_.input.fail(
          table_line_,
          "the table ends before its last percentile, so the slowest samples are missing");
  }

  Reading& reading_;
  Unit unit_;
  ToolRecord record_;
  std::int64_t table_line_ = 0;  // Of the header, or 0 outside a table.
  std::int64_t counted_ = 0;
  bool is_uncorrected_ = false;
};

}  // namespace

extern const Format hdr_log_format{"hdr-log", "HdrHistogram's interval logs", is_interval_log,
                                   [](Reading& reading) { IntervalLogReader(reading).read(); }};
extern const Format hgrm_format{
    "hgrm", "HdrHistogram's table of percentiles, and the output of wrk2 --latency",
    [](const Input& input, const ReadOptions&) {
      return input.opens_with_mark("1/(1-") &&
             std::ranges::any_of(opening_lines(input, 1000), is_percentile_header);
    },
    [](Reading& reading) { PercentileTableReader(reading).read(); }};

}  // namespace latdb
