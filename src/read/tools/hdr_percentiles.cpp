// HdrHistogram's table of percentiles, as in a .hgrm file or the output of wrk2:
//
//          Value     Percentile TotalCount 1/(1-Percentile)
//          2.000 0.500000000000        500           2.00
//   #[Mean    =        2.310, StdDeviation   =        0.431]

#include <algorithm>
#include <cmath>

#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/tools/hdr_histogram.hpp"
#include "src/read/tools/tool_record.hpp"

namespace latdb {
namespace {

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

struct PercentileRow {
  std::int64_t line;
  std::string value;
  double fraction;
  std::int64_t total;  // Of the samples up to and with this value.
};

// The samples that a row adds to the one before.
struct PercentileStep {
  const PercentileRow* row;
  double value;
  double gap;            // To the value of the row before.
  std::int64_t at_row;   // From the row's percentile on. These have its value.
  std::int64_t between;  // These lie somewhere in the gap.
};

std::vector<PercentileStep> steps_of(const std::vector<PercentileRow>& rows) {
  std::vector<PercentileStep> steps;
  for (const PercentileRow& row : rows) {
    const std::int64_t before = steps.empty() ? 0 : steps.back().row->total;
    if (row.total == before) continue;
    // The Mapper reads more spellings of a number, or refuses the row. It then has no gaps.
    const std::optional<Number> number = parse_number(row.value);
    const double value = number ? number->as_real() : std::nan("");
    const double gap = steps.empty() ? 0 : value - steps.back().value;
    // The first rank that the percentile may rest on. wrk2 prints its fraction to six places.
    const double rank = (row.fraction - 1e-6) * static_cast<double>(rows.back().total);
    const double between = gap > 0 ? std::floor(rank) - static_cast<double>(before) - 1 : 0;
    const std::int64_t count = row.total - before;
    const std::int64_t inside =
        between <= 0 ? 0 : std::min<std::int64_t>(std::llround(between), count - 1);
    steps.push_back({&row, value, gap, count - inside, inside});
  }
  return steps;
}

// Each row's percentile is kept exactly. The other samples lie at the same share of every gap
// between two rows, which is chosen to give the table's mean.
class PercentileTableReader {
 public:
  explicit PercentileTableReader(Reading& reading)
      : reading_(reading), unit_(unit_of_histograms(reading)), record_(reading, "value") {}

  void read() {
    LineReader lines(reading_.input);
    while (const std::optional<std::string_view> text = lines.next()) {
      const std::string_view line = trim(*text);
      if (is_percentile_header(line)) {
        end_table(std::nullopt);
        table_line_ = lines.position().line;
      } else if (line.starts_with("#[") || line.starts_with("\"#[")) {
        const std::string_view figure = trim(line.substr(line.find('=') + 1));
        end_table(contains(lowered(line), "#[mean")
                      ? parse_number(figure.substr(0, figure.find(", ")))
                      : std::nullopt);
      } else if (table_line_ > 0 && !line.empty()) {
        read_row(line, lines.position().line);
      } else {
        read_remark(line);
      }
    }
    end_table(std::nullopt);
    record_.finish();
  }

 private:
  void read_row(std::string_view line, std::int64_t line_number) {
    const std::vector<std::string_view> cells = percentile_cells(line);
    const std::int64_t total = cells.size() >= 3 ? parse_digits(cells[2]).value_or(-1) : -1;
    const std::optional<Number> fraction = total < 0 ? std::nullopt : parse_number(cells[1]);
    if (!fraction || fraction->as_real() > 1 || total < counted())
      reading_.input.fail(line_number,
                          "the row is not a value, a percentile and a TotalCount that never falls");
    if (fraction->as_real() == 1 &&
        (cells.size() == 3 || !starts_with_one_of(cells[3], "0123456789")))
      table_line_ = 0;
    if (rows_.empty()) is_table_wanted_ = !is_uncorrected_;
    rows_.push_back({line_number, std::string(cells[0]), fraction->as_real(), total});
  }

  std::int64_t counted() const { return rows_.empty() ? 0 : rows_.back().total; }

  void end_table(std::optional<Number> mean) {
    if (table_line_ > 0 && counted() > 0)
      reading_.input.fail(
          table_line_,
          "the table ends before its last percentile, so the slowest samples are missing");
    if (counted() > 0 && is_table_wanted_) add_table(mean);
    rows_.clear();
    table_line_ = 0;
  }

  void add_table(std::optional<Number> mean) {
    const std::vector<PercentileStep> steps = steps_of(rows_);
    const double below = share_below_rows(steps, mean);
    for (const PercentileStep& step : steps) {
      const bool is_apart = step.between > 0 && below > 0;
      if (is_apart)
        add(number_cell(Number::real(step.value - below * step.gap)), step.between, step.row->line);
      add(text_cell(step.row->value), step.at_row + (is_apart ? 0 : step.between), step.row->line);
    }
  }

  // How far down its gap a sample between two rows lies, from 0 to 1.
  double share_below_rows(const std::vector<PercentileStep>& steps, std::optional<Number> mean) {
    const auto count = static_cast<double>(counted());
    double highest_mean = 0;
    double range = 0;  // Down to the lowest.
    for (const PercentileStep& step : steps) {
      highest_mean += step.value * static_cast<double>(step.at_row + step.between) / count;
      range += step.gap * static_cast<double>(step.between) / count;
    }
    if (!mean) {
      reading_.note("the table does not give its mean, which can only be estimated from the rows");
      return 0.5;
    }
    const double excess = highest_mean - mean->as_real();
    const double share = range > 0 ? std::clamp(excess / range, 0.0, 1.0) : 0;
    if (std::isnan(excess) || std::abs(excess - share * range) > mean->as_real() / 500) {
      reading_.note(
          fmt::format("the table's own mean is {} {}, which its rows are too coarse to give",
                      number_text(*mean), unit_name(unit_)));
    }
    return share;
  }

  void add(const Cell& value, std::int64_t count, std::int64_t line) {
    record_.start(line);
    record_.time("value", value, unit_);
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

  Reading& reading_;
  Unit unit_;
  ToolRecord record_;
  std::int64_t table_line_ = 0;  // Of the header, or 0 outside a table.
  std::vector<PercentileRow> rows_;
  bool is_table_wanted_ = true;
  bool is_uncorrected_ = false;
};

}  // namespace

extern const Format hgrm_format{
    "hgrm", "HdrHistogram's table of percentiles, and the output of wrk2 --latency",
    [](const Input& input, const ReadOptions&) {
      return input.opens_with_mark("1/(1-") &&
             std::ranges::any_of(opening_lines(input, 1000), is_percentile_header);
    },
    [](Reading& reading) { PercentileTableReader(reading).read(); }};

}  // namespace latdb
