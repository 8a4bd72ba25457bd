#include "src/render/trend_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "ext/base/text.hpp"
#include "ext/stats/gate/shift.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

using History = std::span<const Row>;

struct TrendStat {
  const char* name;
  std::string_view value;
  std::string_view delta;
  std::string_view step;
  std::string_view relative_step;
};
constexpr TrendStat trend_stats[] = {
    {"p50", "p50_us", "p50_delta_pct", "p50_step_pct", "p50_relative_step_pct"},
    {"p99", "p99_us", "p99_delta_pct", "p99_step_pct", "p99_relative_step_pct"}};

History latest_of(History history, std::size_t most) {
  return history.last(std::min(history.size(), most));
}

std::string sparkline(History history, const TrendStat& stat, bool has_unicode) {
  constexpr std::array<std::string_view, 8> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array<std::string_view, 8> plain{"_", ".", ":", "-", "=", "+", "*", "#"};
  std::vector<double> values;
  for (const Row& row : history) {
    if (!row[stat.value].is_null()) values.push_back(row[stat.value].real());
  }
  if (values.empty()) return "";
  std::sort(values.begin(), values.end());
  const double least = values.front();
  // One spike does not flatten the rest, and a few percent of noise does not fill the height.
  const double top = values[values.size() - (values.size() > 5 ? 2 : 1)];
  const double span = std::max(top - least, (least > 0 ? least : values.back()) / 4);

  std::string line;
  for (const Row& row : history) {
    if (!row[stat.step].is_null()) line += '|';
    const double height = span > 0 ? std::min((row[stat.value].real() - least) / span, 1.0) : 0;
    line += row[stat.value].is_null()
                ? "?"
                : (has_unicode ? blocks : plain)[static_cast<std::size_t>(std::lround(height * 7))];
  }
  return line;
}

TextTable::Cell step_cell(const Row& row, const Value& percent) {
  if (percent.is_null()) return "";
  const stats::Metric metric = metric_of(row);
  return {std::isinf(percent.real()) ? "up from 0" : readable_change(percent),
          metric.better == stats::Metric::Better::unknown ? Style::caution
          : metric.sign() * percent.real() > 0            ? Style::bad
                                                          : Style::good};
}

// Whether the run at `place` has a step relative to the suite that is worth listing: no plain step
// within a run says the same, and it was not just the other series that moved.
bool has_own_relative_step(History whole, std::size_t place, const TrendStat& stat) {
  const Value& step = whole[place][stat.relative_step];
  const auto has_step = [&](const Row& row) { return !row[stat.step].is_null(); };
  // A level has two runs or more.
  if (step.is_null() || std::ranges::any_of(whole.subspan(place - 1, 3), has_step)) return false;
  const auto median = [&](History runs, auto of_time) {
    std::vector<double> values;
    for (const Row& row : runs) values.push_back(of_time(row[stat.value].real()));
    return stats::median_of(values);
  };
  const double before = median(latest_of(whole.first(place), 5), std::identity());
  const double moved = median(whole.subspan(place, std::min<std::size_t>(3, whole.size() - place)),
                              [&](double time) { return std::abs(time - before); });
  return moved > before * std::abs(step.real()) / 400;
}

TextTable sparkline_table() {
  using Align = TextTable::Align;
  TextTable table;
  table.add_column("series", Align::left);
  table.add_column("runs", Align::right);
  table.add_column("stat", Align::left);
  table.add_column("from", Align::right);
  // On the right, so that the latest runs line up and the column is never shortened.
  table.add_column("history", Align::right);
  table.add_column("to", Align::right);
  return table;
}

void write_history(Output& out, OutputFormat format, History history, const TimeZone& zone) {
  using Align = TextTable::Align;
  TextTable table;
  table.add_column("run", Align::left);
  table.add_column(fmt::format("created ({})", zone.name()), Align::left);
  table.add_column("n", Align::right);
  table.add_optional_column("failed", Align::right);
  for (const TrendStat& stat : trend_stats) {
    table.add_column(stat.name, Align::right);
    table.add_column("change", Align::right);
    table.add_optional_column("step", Align::right);
  }
  table.add_optional_column("level", Align::left);
  for (const Row& row : history) {
    const std::int64_t failed = row["n_failed"].integer();
    std::vector<TextTable::Cell> cells{row["run"].text(),
                                       readable_minute(row["created_at"], zone),
                                       readable_number(row["n"]),
                                       {failed > 0 ? with_commas(failed) : "", Style::caution}};
    for (const TrendStat& stat : trend_stats) {
      cells.insert(cells.end(), {readable_figure(row, stat.value), readable_change(row[stat.delta]),
                                 step_cell(row, row[stat.step])});
    }
    cells.emplace_back(row["accepted"].integer() == 1 ? "accepted" : "");
    table.add_row(std::move(cells));
  }
  write_table(out, format, table);
}

}  // namespace

std::vector<LastingStep> lasting_steps(History whole) {
  std::vector<LastingStep> steps;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    for (const TrendStat& stat : trend_stats) {
      const bool is_relative = has_own_relative_step(whole, place, stat);
      const Value& step = whole[place][is_relative ? stat.relative_step : stat.step];
      if (!step.is_null()) steps.push_back({place, stat.name, step, is_relative});
    }
  }
  return steps;
}

TrendWriter::TrendWriter(Output& out, OutputFormat format, std::size_t most_runs, bool lists_runs,
                         const TimeZone& zone)
    : out_(out),
      format_(format),
      most_runs_(most_runs),
      lists_runs_(lists_runs),
      zone_(zone),
      sparklines_(sparkline_table()) {
  using Align = TextTable::Align;
  steps_.add_column("lasting step in", Align::left);
  steps_.add_column("stat", Align::left);
  steps_.add_column("change", Align::right);
  steps_.add_column("since run", Align::left);
  steps_.add_column(fmt::format("created ({})", zone.name()), Align::left);
  steps_.add_optional_column("note", Align::left);
}

void TrendWriter::add(History whole) {
  longest_ = std::max(longest_, whole.size());
  for (const LastingStep& step : lasting_steps(whole)) {
    const Row& row = whole[step.place];
    steps_.add_row({series_cell(row), step.stat, step_cell(row, step.percent), row["run"].text(),
                    readable_minute(row["created_at"], zone_),
                    step.is_relative ? "relative to the suite" : ""});
  }

  const History history = latest_of(whole, most_runs_);
  const bool has_unicode = out_.screen().has_unicode || format_ == OutputFormat::markdown;
  TextTable::Cell title = series_cell(history.front());
  std::string runs = with_commas(std::ssize(history));
  if (history.size() < whole.size()) runs += " of " + with_commas(std::ssize(whole));
  listed_runs_.clear();
  if (lists_runs_ || sparklines_.size() == 0) listed_runs_.assign(history.begin(), history.end());
  for (const TrendStat& stat : trend_stats) {
    sparklines_.add_row({std::exchange(title, ""), std::exchange(runs, ""), stat.name,
                         readable_figure(history.front(), stat.value),
                         sparkline(history, stat, has_unicode),
                         readable_figure(history.back(), stat.value)});
  }
  if (lists_runs_) write_series();
}

void TrendWriter::write_series() {
  write_table(out_, format_, std::exchange(sparklines_, sparkline_table()));
  out_.write("\n");
  if (listed_runs_.empty()) return;
  write_history(out_, format_, listed_runs_, zone_);
  out_.write("\n");
}

void TrendWriter::finish() {
  if (!lists_runs_) write_series();
  if (steps_.size() > 0) return write_table(out_, format_, steps_);
  write_line(out_, format_,
             longest_ < 6 ? "Finding a lasting step takes at least 6 runs." : "No lasting step.");
}

}  // namespace latdb
