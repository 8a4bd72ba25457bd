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

// Rounded down, so that 100% and 99.9% are never shown for less.
std::string readable_met(double percent) {
  return fmt::format("{:.3f}%", std::floor(percent * 1000 * (1 + 1e-15)) / 1000);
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

}  // namespace

void write_report(Output& out, OutputFormat format, const Rows& rows, const ReportLayout& layout,
                  const std::string& remark) {
  using Align = TextTable::Align;
  const std::vector<double> peaks =
      layout.has_windows ? peaks_among(rows, layout) : std::vector<double>(rows.size());
  std::int64_t fewest = 1'000'000'000;
  for (const Row& row : rows) {
    if (row["n"].integer() > 0) fewest = std::min(fewest, row["n"].integer());
  }

  TextTable table;
  for (const std::string& key : layout.keys) {
    const bool has_number =
        std::any_of(rows.begin(), rows.end(), [&](const Row& row) { return row[key].is_number(); });
    table.add_optional_column(key, has_number ? Align::right : Align::left);
  }
  table.add_column("n", Align::right);
  table.add_optional_column("failed", Align::right);
  table.add_column("min", Align::right);
  // In a column with marks, the other cells leave room for one, so that the figures line up.
  std::vector<std::string> marked;
  std::vector<std::string> room;
  for (const auto& [fraction, column] : layout.percentiles) {
    const std::string name = stats::stat_name(fraction);
    const std::int64_t needed = samples_needed(fraction);
    if (fewest < needed) marked.push_back(fmt::format("{} needs {}", name, with_commas(needed)));
    room.emplace_back(fewest < needed ? " " : "");
    table.add_column(name + room.back(), Align::right);
  }
  for (const char* title : {"max", "mean", "std"}) table.add_column(title, Align::right);
  if (layout.has_objective) table.add_column("met", Align::right);
  if (layout.has_verdicts) table.add_column("verdict", Align::left);
  table.add_optional_column("p99 stands out", Align::left);

  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows.rows[index];
    const auto show = [&](const Value& amount) {
      return readable_amount(amount, layout.kinds[index]);
    };
    std::vector<TextTable::Cell> cells;
    for (const std::string& key : layout.keys) {
      const bool is_window = layout.has_windows && &key == &layout.keys.back();
      cells.push_back(key == "labels" ? pairs_cell(row[key].text())
                      : is_window     ? timestamp_in_zone(row[key].to_string(), layout.zone)
                                      : field_cell(key, row[key].to_string()));
    }
    const std::int64_t n = row["n"].integer();
    const std::int64_t failed = row["n_failed"].integer();
    cells.emplace_back(with_commas(n));
    cells.emplace_back(failed > 0 ? with_commas(failed) : "", Style::caution);
    cells.emplace_back(show(row["min_us"]));
    for (std::size_t i = 0; i < layout.percentiles.size(); ++i) {
      const auto& [fraction, column] = layout.percentiles[i];
      const bool is_thin = n > 0 && n < samples_needed(fraction);
      cells.emplace_back(show(row[column]) + (is_thin ? "*" : room[i]),
                         is_thin ? Style::faint : Style::plain);
    }
    for (const char* column : {"max_us", "mean_us", "std_us"})
      cells.emplace_back(show(row[column]));
    if (layout.has_objective) cells.emplace_back(readable_met(row["met_pct"].real()));
    if (layout.has_verdicts) cells.push_back(verdict_of_limits(row));
    cells.emplace_back(peaks[index] > 0 ? fmt::format("<- {:.1f}x the usual", peaks[index]) : "",
                       Style::bad);
    table.add_row(std::move(cells));
  }
  write_table(out, format, table);
  const auto write_below = [&](const std::string& text) {
    out.write("\n");
    write_line(out, format, text, Style::faint);
  };
  if (!marked.empty())
    write_below(
        fmt::format("* Too few samples to be more than the maximum: {}.", join(marked, ", ")));
  if (!remark.empty()) write_below(remark);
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
