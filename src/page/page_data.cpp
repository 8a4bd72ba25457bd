#include "src/page/page_data.hpp"

#include <fmt/format.h>

#include <limits>

#include "src/page/page.hpp"
#include "src/page/page_plots.hpp"
#include "src/page/page_profile.hpp"
#include "src/page/page_sweeps.hpp"
#include "src/render/readable.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

// With the styles and scripts, this keeps a page under 2 MB.
constexpr std::size_t page_data_bytes = 1'850'000;

JsonText page_runs(Database& database, const std::vector<std::string>& runs, const Groups& groups) {
  JsonItems items;
  for (const std::string& name : runs) {
    const Row run = database.query("SELECT * FROM runs WHERE name = ?1", {name}).rows.at(0);
    items.push_back(JsonText::object(
        {{"name", page_name(name)},
         {"created_at", run["created_at"]},
         {"tags", page_name(readable_pairs(run["tags"].text()))},
         {"sources", run["sources"]},
         {"samples", Value(run["samples"].integer() / static_cast<std::int64_t>(groups.metrics()))},
         {"has_buckets", Value(has_buckets(database, name))},
         {"filter", page_name(groups.filter_text())}}));
  }
  return items;
}

}  // namespace

JsonText page_data(Database& database, const std::vector<std::string>& runs, const Groups& groups,
                   const std::string& condition, bool keeps_all) {
  const JsonText profile = page_profile(database, runs);
  const std::size_t room =
      keeps_all ? std::numeric_limits<std::size_t>::max() : page_data_bytes - profile.text().size();
  const auto [series, totals] = read_page_table(database, runs, groups, condition);

  PageRows table;
  JsonItems rows;
  while (rows.size() < series.size() && table.bytes() < room / 2) {
    rows.push_back(table.add(series[rows.size()]));
  }
  PageSweeps sweeps(database, series);
  PagePlots plotter(database, runs, rows.size());
  JsonItems plots;
  for (std::size_t bytes = table.bytes();
       plots.size() < rows.size() && bytes + sweeps.bytes() < room;) {
    const PageSeries& next = series[plots.size()];
    bytes += plots.emplace_back(plotter.of(next, sweeps.use(next))).text().size();
  }
  if (plots.size() < series.size()) {
    tell(
        fmt::format("to stay under 2 MB, the page lists the worst {} of {} and plots {}; "
                    "--name chooses others, and --all keeps all",
                    with_commas(std::ssize(rows)), counted(std::ssize(series), "series", "series"),
                    with_commas(std::ssize(plots))));
  }
  return JsonText::object({{"version", Value(LATDB_VERSION)},
                           {"runs", page_runs(database, runs, groups)},
                           {"totals", totals},
                           {"legend", table.legend()},
                           {"rows", rows},
                           {"plots", plots},
                           {"fractions", plotter.fractions()},
                           {"trend_runs", plotter.trend_runs()},
                           {"sweeps", sweeps.to_json()},
                           {"profile", profile}});
}

}  // namespace latdb
