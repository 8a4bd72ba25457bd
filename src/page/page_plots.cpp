#include "src/page/page_plots.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/stats/gate/budget.hpp"
#include "ext/stats/gate/round.hpp"
#include "ext/stats/numbers/fraction.hpp"
#include "src/query/bucketing.hpp"

namespace latdb {
namespace {

using stats::Number;
using stats::Pool;

// 0, ..., 0.5, ..., 0.9, ..., 0.99: the same steps within each nine.
std::vector<double> spectrum_fractions(bool is_fine) {
  const std::vector<std::int64_t> thousandths_left =
      is_fine ? std::vector<std::int64_t>{1000, 990, 950, 900, 800, 700, 600,
                                          500,  400, 300, 250, 200, 160, 130}
              : std::vector<std::int64_t>{1000, 500, 250};
  std::vector<double> fractions;
  for (std::int64_t whole = 1000; whole <= 1'000'000'000'000'000; whole *= 10) {
    for (const std::int64_t left : thousandths_left) {
      if (whole > 1000 && left > 900 && left < 1000) continue;  // Only the fastest need these.
      fractions.push_back(static_cast<double>(whole - left) / static_cast<double>(whole));
    }
  }
  return fractions;
}

JsonText spectrum_of(Pool& times, const std::vector<double>& fractions) {
  JsonItems values;
  for (std::size_t i = 0; i < stats::points_to_maximum(fractions, times.count()); ++i)
    values.emplace_back(stats::nearest_percentile(times, stats::Fraction(fractions[i])));
  return values;
}

JsonText histogram_of(std::span<Pool> sides, int most_buckets) {
  JsonItems edges;
  std::vector<JsonItems> counts(sides.size());
  Number last_edge;
  for (const Bars::Bucket& bucket : decade_buckets(sides, fitting_scale(sides, most_buckets))) {
    // The page draws zeros apart, and so expects a gap after them.
    const bool follows_zeros = edges.size() == 2 && edges.front().text() == "0";
    const bool has_gap = !edges.empty() && (last_edge != bucket.lower_us || follows_zeros);
    if (edges.empty() || has_gap) edges.emplace_back(bucket.lower_us);
    edges.emplace_back(last_edge = bucket.upper_us);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (has_gap) counts[side].emplace_back(Value(0));
      counts[side].emplace_back(Value(bucket.counts[side]));
    }
  }
  JsonItems by_run;
  for (const JsonItems& side : counts) {
    by_run.push_back(sides[by_run.size()].count() > 0 ? JsonText(side) : JsonText());
  }
  return JsonText::object({{"edges", edges}, {"counts", by_run}});
}

using Rounds = std::map<std::int64_t, std::array<Pool, 2>>;

// Each judged statistic in the first `most` rounds. Single samples have only one.
JsonText rounds_of(const PageSeries& series, Rounds& rounds, std::size_t most) {
  JsonItems numbers;
  bool has_tails = false;
  for (const auto& [round, sides] : rounds) {
    if (numbers.size() < most) numbers.emplace_back(Value(round));
    has_tails |= sides[0].count() > 1 || sides[1].count() > 1;
  }
  JsonItems by_stat;
  for (const Row& row : series.gate) {
    if (row["rounds"].is_null() || !resource_of(row).empty() || (!has_tails && !by_stat.empty()))
      continue;
    const std::optional<double> p = stats::parse_stat(row["stat"].text());
    std::array<JsonItems, 2> values;
    for (auto& [round, sides] : rounds) {
      for (std::size_t side = 0; side < 2 && values[1].size() < most; ++side) {
        Pool& own = sides[side];
        values[side].push_back(own.count() == 0 ? JsonText()
                               : p ? JsonText(stats::nearest_percentile(own, stats::Fraction(*p)))
                                   : Value(stats::Tail::of(own).count));
      }
    }
    by_stat.push_back(
        JsonText::object({{"stat", row["stat"]}, {"sides", JsonItems{values[0], values[1]}}}));
  }
  if (by_stat.empty()) return {};
  return JsonText::object(
      {{"numbers", numbers}, {"total", Value(rounds.size())}, {"stats", by_stat}});
}

}  // namespace

PlotDetail::PlotDetail(std::size_t lines) {
  const std::size_t share = 16'000 / std::max<std::size_t>(1, lines);
  points = std::clamp<std::size_t>(share, 10, 125);
  windows = std::clamp<std::size_t>(share / 2, 12, 150);
  buckets = static_cast<int>(std::clamp<std::size_t>(share, 20, 90));
  heat_buckets = static_cast<int>(std::clamp<std::size_t>(share / 4, 8, 48));
  fractions = spectrum_fractions(share >= 30);
}

PagePlots::PagePlots(const PageSubject& subject, std::span<const PageSeries> series,
                     const PlotDetail& detail)
    : subject_(subject),
      series_(series),
      detail_(detail),
      pass_(subject, series),
      clock_(subject, pass_, series.size(), detail.windows),
      orders_(page_orders(subject, series, pass_, clock_, detail.points)),
      history_(page_history(subject, series, detail.points)) {}

JsonText PagePlots::of(std::size_t place, const JsonText& sweeps) {
  const PageSeries& series = series_[place];
  std::vector<Pool> sides(subject_.sides.size());
  JsonItems spectra(sides.size());
  Rounds rounds;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    subject_.views.for_each(
        "SELECT wall_dist, round FROM latdb_series AS series "
        "CROSS JOIN latdb_piece AS piece ON series_id = series.id "
        "LEFT JOIN latdb_round USING (source_id) "
        "WHERE series.run_id = (SELECT id FROM latdb_run WHERE name = ?1) AND name = ?2 "
        "AND seq_len IS ?3 AND labels = ?4 AND n > 0",
        {subject_.sides[side].name, series.key["name"], series.key["seq_len"],
         series.key["labels"]},
        [&](std::span<const Value> row) {
          sides[side].add_distribution(row[0].text());
          if (!row[1].is_null()) rounds[row[1].integer()][side].add_distribution(row[0].text());
        });
    if (sides[side].count() == 0) continue;
    if (sides[side].at_rank(1).as_real() < 0)
      throw Error("{} has negative values, which only a report can take", in_quotes(series.title));
    spectra[side] = spectrum_of(sides[side], detail_.fractions);
  }
  if (sides.front().count() == 0 && sides.back().count() == 0) return {};
  return JsonText::object({{"spectrum", spectra},
                           {"histogram", histogram_of(sides, detail_.buckets)},
                           {"clock", clock_.of(place, sides, detail_.heat_buckets)},
                           {"order", orders_[place]},
                           {"rounds", rounds_of(series, rounds, detail_.points)},
                           {"trend", history_.trends[place]},
                           {"sweeps", sweeps}});
}

}  // namespace latdb
