#include "src/render/alert_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ext/base/text.hpp"
#include "ext/stats/gate/history.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

// As latency_trend has it, a median of mostly failures is no level.
bool has_usable_median(const Row& row) {
  return row["n"].integer() > 0 && row["n_failed"].integer() * 2 <= row["n"].integer();
}

}  // namespace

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

bool Alerts::write(Output& out, OutputFormat format) const {
  const std::vector<const Latest*> alerts = alerting();
  if (alerts.empty()) return false;
  using Align = TextTable::Align;
  TextTable table;
  table.add_column("alert in", Align::left);
  table.add_column("p50", Align::right);
  table.add_column("accepted", Align::right);
  table.add_column("limit", Align::right);
  table.add_column("since run", Align::left);
  table.add_optional_column("its tags", Align::left);
  table.add_optional_column("note", Align::left);
  for (const Latest* const series : alerts) {
    const Row& row = series->row;
    const std::string& run = series->first_at_new_level["run"].text();
    table.add_row({series_cell(row),
                   {readable_figure(row, "p50_us"), Style::bad},
                   readable_figure(row, "p50_level_us"),
                   readable_figure(row, "p50_limit_us"),
                   run,
                   tags_of_(run),
                   row["suite_alert"].integer() == 1 ? "with the whole suite" : ""});
  }
  write_table(out, format, table);
  return true;
}

// "get, put are slower since run 'night-7' (commit=3f2a)"; empty if there is no alert.
std::string Alerts::alerts_text() const {
  // By time, and then name.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> series_since;
  bool are_all_times = true;
  for (const Latest* const series : alerting()) {
    are_all_times = are_all_times && metric_of(series->row).is_time();
    const Row& first = series->first_at_new_level;
    series_since[{first["created_at"].text(), first["run"].text()}].push_back(series_title(first));
  }
  std::vector<std::string> parts;
  for (const auto& [run, titles] : series_since) {
    const std::string tags = tags_of_(run.second);
    parts.push_back(fmt::format("{} {} {} since run {}{}", listed(titles),
                                titles.size() == 1 ? "is" : "are",
                                are_all_times ? "slower" : "out of bounds", in_quotes(run.second),
                                tags.empty() ? "" : " (" + tags + ")"));
  }
  return join(parts, "; ");
}

GateConclusion Alerts::conclusion() const {
  using Answer = GateConclusion::Answer;
  const std::vector<const Latest*> all = current();
  if (const std::string alerts = alerts_text(); !alerts.empty()) {
    return {Answer::failed,
            "the gate failed: " + alerts,
            {fmt::format("An alert stands in {} of {} series.", with_commas(std::ssize(alerting())),
                         with_commas(std::ssize(all))),
             Style::bad}};
  }
  std::int64_t judged = 0;
  std::int64_t balance = 0;  // Of the samples that are in usable series, and those that are not.
  std::vector<std::string> failing;
  for (const Latest* const series : all) {
    const Row& row = series->row;
    const std::int64_t samples = std::max(row["n"].integer(), row["n_failed"].integer());
    judged += row["p50_alert"].is_null() ? 0 : 1;
    balance += has_usable_median(row) ? samples : -samples;
    if (!has_usable_median(row)) failing.push_back(series_title(row));
  }
  const std::string failures =
      failing.empty() ? "" : "the latest run mostly failed or has no times in " + listed(failing);
  if (!failing.empty() && balance <= 0) {
    return {Answer::unjudged,
            "the gate could not judge: " + failures,
            {"Too little could be judged.", Style::caution}};
  }
  std::vector<std::string> gone;
  for (const Latest& series : latest_) {
    if (series.row["p50_alert"].integer() == 1) gone.push_back(series_title(series.row));
  }
  std::vector<std::string> sentences{
      judged == 0 ? "Nothing was judged."
                  : fmt::format("No alert in {} series.", with_commas(judged)),
      as_sentence(remark_on_short_histories()), as_sentence(failures),
      gone.empty() ? "" : "The latest runs lack " + listed(gone) + ", where an alert stood."};
  std::erase(sentences, "");
  return {Answer::passed, "", {join(sentences, " "), judged == 0 ? Style::caution : Style::good}};
}

std::string Alerts::run_to_accept() const {
  std::pair<std::string, std::string> latest;
  for (const Latest* const series : alerting()) {
    const Row& row = series->row;
    // A limit has no level.
    if (!row["p50_level_us"].is_null())
      latest = std::max(latest, std::pair(row["created_at"].text(), row["run"].text()));
  }
  return latest.second;
}

std::string Alerts::remark_on_short_histories() const {
  const auto count = std::ranges::count_if(current(), [](const Latest* series) {
    return series->row["p50_alert"].is_null() && has_usable_median(series->row);
  });
  if (count == 0) return "";
  return fmt::format("the history of {} is too short to judge, which takes {} runs",
                     counted(count, "series", "series"), stats::shortest_history);
}

}  // namespace latdb
