#include "src/page/page_history.hpp"

#include <fmt/format.h>

#include "src/page/page_names.hpp"
#include "src/query/tags.hpp"
#include "src/query/views.hpp"
#include "src/render/readable.hpp"
#include "src/render/trend_table.hpp"

namespace latdb {
namespace {

using Places = std::map<std::string, std::size_t>;  // Of the runs that are drawn, by name.

bool is_side(const PageSubject& subject, const std::string& run) {
  return std::ranges::count(subject.sides, run, &PageSubject::Side::name) > 0;
}

struct SeriesHistory {
  JsonText trend;
  JsonText news;
};

SeriesHistory history_of(const PageSubject& subject, std::span<const Row> history,
                         const Places& places) {
  const auto place_of = [&](const Row& row) {
    const auto found = places.find(row["run"].text());
    return found == places.end() ? std::nullopt : std::optional(found->second);
  };
  JsonItems p50(places.size());
  JsonItems p99(places.size());
  JsonItems alerts;
  const std::size_t own = places.at(subject.sides.back().name);
  JsonText own_alert;
  bool has_other_run = false;
  for (const Row& row : history) {
    const std::optional<std::size_t> place = place_of(row);
    if (!place || row["n"].integer() == 0) continue;
    p50[*place] = row["p50_us"];
    p99[*place] = row["p99_us"];
    has_other_run |= !is_side(subject, row["run"].text());
    if (row["p50_alert"].integer() != 1) continue;
    const Row& first = history[static_cast<std::size_t>(row["alert_since"].integer() - 1)];
    alerts.push_back(JsonText::object({{"run", Value(place)},
                                       {"since", Value(place_of(first))},
                                       {"level", row["p50_level_us"]},
                                       {"limit", row["p50_limit_us"]},
                                       {"with_suite", row["suite_alert"]}}));
    if (place == own) own_alert = alerts.back();
  }
  if (!has_other_run) return {};
  JsonItems steps;
  std::optional<std::size_t> latest_place;
  JsonText latest_step;
  for (const LastingStep& step : lasting_steps(history)) {
    if (const std::optional<std::size_t> place = place_of(history[step.place])) {
      steps.push_back(JsonText::object({{"run", Value(place)},
                                        {"stat", Value(step.stat)},
                                        {"percent", step.percent},
                                        {"is_relative", Value(step.is_relative)}}));
      // Of the steps in one run, that of the median comes first.
      if (place <= own && std::exchange(latest_place, place) != place) latest_step = steps.back();
    }
  }
  const JsonText news = JsonText::object({{"step", latest_step}, {"alert", own_alert}});
  return {JsonText::object({{"p50", p50}, {"p99", p99}, {"steps", steps}, {"alerts", alerts}}),
          news.text() == "{}" ? JsonText() : news};
}

std::vector<Row> drawn_runs(const PageSubject& subject, std::size_t most) {
  std::size_t surplus = subject.history.size() - std::min(subject.history.size(), most);
  std::vector<Row> drawn;
  for (const Row& run : subject.history) {
    surplus == 0 || is_side(subject, run["name"].text()) ? drawn.push_back(run) : void(--surplus);
  }
  return drawn;
}

}  // namespace

PageHistory page_history(const PageSubject& subject, std::span<const PageSeries> series,
                         std::size_t most_drawn) {
  PageHistory result{{}, {}, JsonItems(series.size()), JsonItems(series.size())};
  if (subject.history.size() <= subject.sides.size() || series.empty()) return result;

  const std::vector<Row> drawn = drawn_runs(subject, std::min<std::size_t>(most_drawn, 60));
  std::vector<std::string> names;
  Places places;
  for (const Row& run : drawn)
    places.emplace(names.emplace_back(run["name"].text()), places.size());
  for (const std::string& name : distinct_page_names(names)) {
    const Row& run = drawn[result.runs.size()];
    result.runs.push_back(JsonText::object(
        {{"name", Value(name)},
         {"number", run["number"]},
         {"created", Value(page_date(run["created_at"], subject.question.selection.zone))},
         {"tags", Value(page_name(readable_pairs(run["tags"].text())))}}));
  }

  names.clear();
  for (const Row& run : subject.history) names.push_back(run["name"].text());
  for (const auto& [tag, warning] : mixed_tag_warnings(subject.whole, names, {}, {}))
    result.warnings.emplace_back(Value(page_name(warning) + " in latdb trend"));
  keep_histories_to(subject.views, names);
  std::map<std::string, std::size_t> by_key;
  Parameters keys;
  for (const PageSeries& one : series) {
    by_key.emplace(series_key(one.key), keys.size());
    keys.emplace_back(series_key(one.key));
  }
  constexpr std::size_t most_parameters = 32'766;  // Of a statement, in SQLite's default build.
  for (std::size_t first = 0; first < keys.size(); first += most_parameters) {
    const auto some =
        std::span(keys).subspan(first, std::min(most_parameters, keys.size() - first));
    const std::vector<std::string> marks(some.size(), "?");
    for_each_history(subject.views, subject.groups,
                     {fmt::format("{} IN ({})", series_key_in_sql, join(marks, ",")),
                      {some.begin(), some.end()}},
                     [&](const Rows& history) {
                       const std::size_t place = by_key.at(series_key(history.rows.front()));
                       SeriesHistory one = history_of(subject, history.rows, places);
                       result.trends[place] = std::move(one.trend);
                       result.news[place] = std::move(one.news);
                     });
  }
  return result;
}

}  // namespace latdb
