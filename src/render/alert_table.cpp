#include "src/render/alert_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ext/stats/gate/history.hpp"
#include "src/render/readable.hpp"
#include "src/text.hpp"

namespace latdb {

void Alerts::add(std::span<const Row> history) {
  for (const Row& row : history.first(history.size() - 1)) followed_runs_.insert(row["run"].text());
  const Row& last = history.back();
  const Value& since = last["alert_since"];
  latest_.push_back(
      {last, since.is_null() ? last : history[static_cast<std::size_t>(since.integer() - 1)]});
}

// A series that its suite has run without is gone, and its last alert must not stand for ever.
std::vector<const Alerts::Latest*> Alerts::current() const {
  std::vector<const Latest*> all;
  for (const Latest& series : latest_) {
    if (!followed_runs_.contains(series.row["run"].text())) all.push_back(&series);
  }
  return all;
}

std::vector<const Alerts::Latest*> Alerts::alerting() const {
  std::vector<const Latest*> all = current();
  std::erase_if(all, [](const Latest* series) { return series->row["p50_alert"].integer() != 1; });
  return all;
}

void Alerts::write(Output& out, OutputFormat format, bool is_asked) const {
  const std::vector<const Latest*> alerts = alerting();
  if (alerts.empty()) {
    if (!is_asked || !gap().empty()) return;
    const std::vector<const Latest*> all = current();
    const auto unjudged = std::ranges::count_if(
        all, [](const Latest* series) { return series->row["p50_alert"].is_null(); });
    out.write("\n");
    return write_line(
        out, format,
        fmt::format("No alert in {}.{}", counted(std::ssize(all) - unjudged, "series", "series"),
                    unjudged == 0 ? ""
                                  : fmt::format(" Too short a history, or no times, in {} more.",
                                                with_commas(unjudged))),
        Style::good);
  }
  using Align = TextTable::Align;
  TextTable table;
  table.add_column("alert in", Align::left);
  table.add_column("p50", Align::right);
  table.add_column("expected", Align::right);
  table.add_column("limit", Align::right);
  table.add_column("since run", Align::left);
  table.add_optional_column("its tags", Align::left);
  table.add_optional_column("note", Align::left);
  for (const Latest* const series : alerts) {
    const Row& row = series->row;
    const std::string& run = series->first_at_new_level["run"].text();
    table.add_row({series_title(row),
                   {readable_figure(row, "p50_us"), Style::bad},
                   readable_figure(row, "p50_level_us"),
                   readable_figure(row, "p50_limit_us"),
                   run,
                   tags_of_(run),
                   row["suite_alert"].integer() == 1 ? "with the whole suite" : ""});
  }
  out.write("\n");
  write_table(out, format, table);
  out.write("\n");
  write_line(
      out, format,
      "Expected is the earlier level, moved as the other series moved where that is steadier.",
      Style::faint);
}

std::string Alerts::reason() const {
  // By time, and then name.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> series_since;
  for (const Latest* const series : alerting()) {
    const Row& first = series->first_at_new_level;
    series_since[{first["created_at"].text(), first["run"].text()}].push_back(series_title(first));
  }
  std::vector<std::string> parts;
  for (const auto& [run, titles] : series_since) {
    const std::string tags = tags_of_(run.second);
    parts.push_back(fmt::format("{} {} slower since run {}{}", listed(titles),
                                titles.size() == 1 ? "is" : "are", in_quotes(run.second),
                                tags.empty() ? "" : " (" + tags + ")"));
  }
  return join(parts, "; ");
}

std::string Alerts::gap() const {
  const auto is_judged = [](const Latest* series) { return !series->row["p50_alert"].is_null(); };
  if (std::ranges::any_of(current(), is_judged)) return "";
  return fmt::format("nothing was judged: an alert takes {} runs with times, the latest among them",
                     stats::shortest_history);
}

}  // namespace latdb
