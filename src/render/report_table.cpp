#include "src/render/report_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ext/base/text.hpp"
#include "ext/stats/gate/budget.hpp"
#include "ext/stats/gate/peaks.hpp"
#include "ext/values/timestamp.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

// The least n whose nearest rank, ceil(p * n), is below n.
std::int64_t samples_needed(double fraction) {
  return fraction >= 1 ? 0 : static_cast<std::int64_t>(std::ceil(1 / (1 - fraction) * (1 - 1e-9)));
}

TextTable::Cell verdict_of_limits(const Row& row) {
  if (row["verdict"].is_null()) return {"no limit", Style::faint};
  if (row["broken"].is_null()) return {"ok", Style::good};
  return {"breaks " + row["broken"].text(), Style::bad};
}

// For each row, what stand_out_ratios() gives among the windows of its series.
std::vector<double> peaks_among(const Rows& rows, const ReportLayout& layout) {
  const std::span series_keys = std::span(layout.keys).first(layout.keys.size() - 1);
  std::vector<double> peaks;
  for (auto first = rows.begin(); first != rows.end();) {
    std::vector<stats::WindowTail> windows;
    auto row = first;
    for (; row != rows.end() &&
           std::ranges::all_of(
               series_keys, [&](const std::string& key) { return (*row)[key] == (*first)[key]; });
         ++row) {
      const bool has_time = !(*row)[layout.keys.back()].is_null();
      windows.push_back(
          {has_time ? (*row)["n"].integer() : 0, (*row)["p95_us"].real(), (*row)["p99_us"].real()});
    }
    std::ranges::copy(stats::stand_out_ratios(windows), std::back_inserter(peaks));
    first = row;
  }
  return peaks;
}

class ReportTable {
 public:
  ReportTable(const Rows& rows, const ReportLayout& layout) : rows_(rows), layout_(layout) {
    for (const Row& row : rows) {
      if (row["n"].integer() > 0) fewest_ = std::min(fewest_, row["n"].integer());
    }
    has_rates_ = std::ranges::any_of(rows, [](const Row& row) { return !row["per_s"].is_null(); });
    has_partial_ = has_rates_ && std::ranges::any_of(layout.lines, &ReportLayout::Line::is_partial);
    add_columns();
    const bool is_in_turn = layout.has_windows && layout.sorted_by.empty();
    const std::vector<double> peaks =
        is_in_turn ? peaks_among(rows, layout) : std::vector<double>(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) add_row(i, peaks[i]);
  }

  const TextTable& table() const { return table_; }

  std::vector<std::string> footnotes() const {
    std::vector<std::string> marked;
    for (const auto& [fraction, column] : layout_.percentiles) {
      if (is_marked(fraction))
        marked.push_back(fmt::format("{} needs {}", stats::stat_name(fraction),
                                     with_commas(samples_needed(fraction))));
    }
    std::vector<std::string> notes;
    if (!marked.empty())
      notes.push_back(
          fmt::format("* Too few samples to be more than the maximum: {}.", join(marked, ", ")));
    if (has_partial_)
      notes.emplace_back(
          "+ The run covers only part of this window, and its rates are over that part.");
    return notes;
  }

 private:
  using Align = TextTable::Align;

  // In a column with marks, the other cells leave room for one, so that the figures line up.
  bool is_marked(double fraction) const { return fewest_ < samples_needed(fraction); }

  // It gives way before a name is cut to less than `name_width`, and with 0 never.
  void add_spare(const std::string& title, std::string_view column, std::size_t name_width) {
    table_.add_column(title, Align::right);
    if (column != layout_.sorted_by) table_.make_spare(name_width);
  }

  void add_columns() {
    table_.fit_within(TextTable::usual_width);
    for (const std::string& key : layout_.keys) {
      const bool has_number =
          std::ranges::any_of(rows_, [&](const Row& row) { return row[key].is_number(); });
      table_.add_optional_column(key, has_number ? Align::right : Align::left);
      if (!has_number && !is_window(key)) table_.let_shrink();
    }
    table_.add_column("n", Align::right);
    table_.add_optional_column("failed", Align::right);
    if (!layout_.sorted_by.starts_with("failed") && layout_.sorted_by != "n_failed")
      table_.make_spare(14);
    add_spare("min", "min_us", 80);
    for (const auto& [fraction, column] : layout_.percentiles) {
      const std::string title = stats::stat_name(fraction) + (is_marked(fraction) ? " " : "");
      // The percentiles that the user added stay, as does p99.
      const std::size_t name_width = column == "p95_us" ? 32 : column == "p50_us" ? 16 : 0;
      add_spare(title, column, name_width);
    }
    add_spare("max", "max_us", 24);
    add_spare("mean", "mean_us", 48);
    add_spare("std", "std_us", 120);
    add_spare("total", "total_us", layout_.has_windows ? 22 : 8);
    const std::string room = has_partial_ ? " " : "";
    if (has_rates_) add_spare("per s" + room, "per_s", layout_.has_objective ? 20 : 0);
    if (has_rates_ && layout_.has_tokens) table_.add_column("tokens/s" + room, Align::right);
    if (layout_.has_objective) table_.add_column("met", Align::right);
    if (has_rates_ && layout_.has_objective) table_.add_column("goodput" + room, Align::right);
    if (layout_.has_verdicts) table_.add_column("verdict", Align::left);
    const bool has_silence =
        std::ranges::count(layout_.lines, RowRole::silence, &ReportLayout::Line::role) > 0;
    table_.add_optional_column(has_silence ? "stands out" : "p99 stands out", Align::left);
  }

  bool is_window(const std::string& key) const {
    return layout_.has_windows && &key == &layout_.keys.back();
  }

  std::vector<TextTable::Cell> key_cells(const Row& row, RowRole role) const {
    std::vector<TextTable::Cell> cells;
    for (const std::string& key : layout_.keys) {
      // Such tools' series have no label where requests were sent as fast as they could be.
      if (layout_.has_tokens && key == "request_rate" && row[key].is_null() &&
          role == RowRole::group) {
        cells.emplace_back("unlimited");
        continue;
      }
      cells.push_back(key == "labels" && row[key].text().starts_with('{')
                          ? pairs_cell(row[key].text())
                      : is_window(key) ? timestamp_in_zone(row[key].to_string(), layout_.zone)
                                       : field_cell(key, row[key].to_string()));
    }
    return cells;
  }

  void add_times(std::vector<TextTable::Cell>& cells, const Row& row,
                 const stats::Metric& kind) const {
    const std::int64_t n = row["n"].integer();
    cells.emplace_back(readable_amount(row["min_us"], kind));
    for (const auto& [fraction, column] : layout_.percentiles) {
      const bool is_thin = n > 0 && n < samples_needed(fraction);
      cells.emplace_back(readable_amount(row[column], kind) + (is_thin               ? "*"
                                                               : is_marked(fraction) ? " "
                                                                                     : ""),
                         is_thin ? Style::faint : Style::plain);
    }
    for (const char* column : {"max_us", "mean_us", "std_us"})
      cells.emplace_back(readable_amount(row[column], kind));
    // A sum of rates is nothing.
    cells.emplace_back(
        readable_amount(kind.kind == stats::Metric::Kind::rate ? Value() : row["total_us"], kind));
  }

  void add_row(std::size_t index, double peak) {
    const Row& row = rows_.rows[index];
    const ReportLayout::Line& line = layout_.lines[index];
    std::vector<TextTable::Cell> cells = key_cells(row, line.role);
    const std::int64_t failed = row["n_failed"].integer();
    cells.emplace_back(with_commas(row["n"].integer()));
    cells.emplace_back(
        failed > 0 ? fmt::format("{} ({})", with_commas(failed), readable_failed(row["failed_pct"]))
                   : "",
        Style::caution);
    add_times(cells, row, layout_.kinds[index]);
    const auto add_rate = [&](std::string_view column) {
      if (has_rates_)
        cells.emplace_back(readable_number(row[column]) + (line.is_partial ? "+"
                                                           : has_partial_  ? " "
                                                                           : ""));
    };
    add_rate("per_s");
    if (layout_.has_tokens) add_rate("output_tokens_per_s");
    if (layout_.has_objective) cells.emplace_back(readable_met(row["met_pct"]));
    if (layout_.has_objective) add_rate("goodput_per_s");
    if (layout_.has_verdicts)
      cells.push_back(
          line.role == RowRole::group || !row["verdict"].is_null() ? verdict_of_limits(row) : "");
    if (line.role == RowRole::silence) {
      cells.emplace_back("<- empty for " + length_of_silence(row, line), Style::caution);
    } else {
      cells.emplace_back(peak > 0 ? fmt::format("<- {:.1f}x the usual", peak) : "", Style::bad);
    }
    table_.add_row(std::move(cells));
  }

  std::string length_of_silence(const Row& row, const ReportLayout::Line& line) const {
    return readable_span(parse_timestamp(line.window_end.text()).value_or(0) -
                         parse_timestamp(row[layout_.keys.back()].text()).value_or(0));
  }

  const Rows& rows_;
  const ReportLayout& layout_;
  std::int64_t fewest_ = 1'000'000'000;  // Samples of a row that has any.
  bool has_rates_ = false;
  bool has_partial_ = false;
  TextTable table_;
};

}  // namespace

void write_report(Output& out, OutputFormat format, const Rows& rows, const ReportLayout& layout,
                  std::vector<std::string> remarks) {
  const ReportTable table(rows, layout);
  write_table(out, format, table.table());
  const std::vector<std::string> footnotes = table.footnotes();
  remarks.insert(remarks.begin(), footnotes.begin(), footnotes.end());
  for (const std::string& remark : remarks) {
    if (&remark == remarks.data() || format == OutputFormat::markdown) out.write("\n");
    write_paragraph(out, format, remark, Style::faint);
  }
  if (layout.has_windows) write_zone_remark(out, format, layout.zone);
}

void write_job_summary(Output& out, const Rows& rows) {
  out.write("Name\t\tAverage\t\tMax\t\t99th %\t\tAvg Mem Read\tAvg Mem Write\t\n");
  for (const Row& row : rows) {
    // The script pads by code points, whatever their width.
    std::string line = printable(row["name"].text());
    const auto code_points =
        std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xc0) != 0x80; });
    line.append(static_cast<std::size_t>(std::max<std::ptrdiff_t>(12 - code_points, 0)), ' ');
    for (const char* column :
         {"mean_ns", "max_ns", "p99_ns", "mem_read_per_job", "mem_write_per_job"}) {
      // nearbyint() rounds ties to even.
      line += row[column].is_null() ? fmt::format("\t{:>12}", "-")
                                    : fmt::format("\t{:12.0f}", std::nearbyint(row[column].real()));
    }
    out.write(line + '\n');
  }
}

}  // namespace latdb
