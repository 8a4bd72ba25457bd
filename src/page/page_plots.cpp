#include "src/page/page_plots.hpp"

#include <algorithm>
#include <cmath>

#include "ext/stats/numbers/fraction.hpp"
#include "src/page/page.hpp"
#include "src/query/bucketing.hpp"
#include "src/query/views.hpp"
#include "src/slice/distant_runs.hpp"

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
  for (const double fraction : fractions) {
    const std::uint64_t rank = stats::Fraction(fraction).nearest_rank(times.count());
    values.emplace_back(times.at_rank(rank));
    if (rank == times.count() && fraction >= 0.5) break;
  }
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

// Takes a series' samples in order, and holds one stretch of them at a time.
class Timeline {
 public:
  Timeline(std::uint64_t count, std::uint64_t stretches)
      : count_(count), stretches_(std::min(count, stretches)) {}

  void add(const Value& wall_us, const Value& ts) {
    if (stretch_.empty()) first_ts_ = ts.is_number() ? ts.real() : std::nan("");
    stretch_.push_back(wall_us.real());
    if (++seen_ < (medians_.size() + 1) * count_ / stretches_) return;
    const auto middle = stretch_.begin() + (std::ssize(stretch_) - 1) / 2;
    std::nth_element(stretch_.begin(), middle, stretch_.end());
    add_stretch({*middle, *std::max_element(middle, stretch_.end()), first_ts_});
    stretch_.clear();
  }

  std::uint64_t stretches() const { return stretches_; }
  void add_stretch(const DistantRuns::TimelineStretch& stretch) {
    medians_.emplace_back(Number::narrowest(stretch.median));
    maxima_.emplace_back(Number::narrowest(stretch.max));
    starts_.push_back(stretch.first_ts);
  }

  JsonText to_json(bool is_one_source) const {
    if (medians_.empty()) return {};
    return JsonText::object({{"median", medians_},
                             {"max", count_ > stretches_ ? JsonText(maxima_) : JsonText()},
                             {"at_ms", is_one_source ? offsets() : JsonText()}});
  }

 private:
  // Null if the clock goes back, or is too coarse to tell most stretches apart.
  JsonText offsets() const {
    JsonItems milliseconds;
    std::size_t rises = 0;
    double before = 0;
    for (const double start : starts_) {
      const double offset = std::round((start - starts_.front()) * 1000);
      if (std::isnan(offset) || offset < before) return {};
      rises += offset > before ? 1 : 0;
      milliseconds.emplace_back(Number::narrowest(before = offset));
    }
    return rises * 2 >= starts_.size() ? JsonText(milliseconds) : JsonText();
  }

  std::uint64_t count_;
  std::uint64_t stretches_;
  std::uint64_t seen_ = 0;
  std::vector<double> stretch_;
  double first_ts_ = 0;
  std::vector<double> starts_;
  JsonItems medians_;
  JsonItems maxima_;
};

Parameters in_run(const Value& run, const PageSeries& series) {
  return {run, series.key["name"], series.key["seq_len"], series.key["labels"]};
}

}  // namespace

PagePlots::PagePlots(Database& database, std::vector<std::string> runs, std::size_t series_count)
    : database_(database), runs_(std::move(runs)) {
  const std::size_t share = 16'000 / std::max<std::size_t>(1, series_count * runs_.size());
  stretches_ = std::clamp<std::size_t>(share, 10, 125);
  buckets_ = static_cast<int>(std::clamp<std::size_t>(share, 20, 90));
  fractions_ = spectrum_fractions(share >= 30);
  trend_runs_ =
      history_runs(database_, runs_, std::clamp<std::size_t>(share, 10, most_history_runs));
}

JsonText PagePlots::fractions() const { return JsonItems(fractions_.begin(), fractions_.end()); }

JsonText PagePlots::trend_runs() const {
  JsonItems runs;
  for (const Row& run : trend_runs_) {
    runs.push_back(JsonText::object(
        {{"name", page_name(run["name"].text())}, {"created_at", run["created_at"]}}));
  }
  return runs;
}

JsonText PagePlots::of(const PageSeries& series, const JsonText& sweeps) {
  std::vector<Pool> sides(runs_.size());
  JsonItems spectra(runs_.size());
  JsonItems timelines(runs_.size());
  bool has_times = false;
  for (std::size_t side = 0; side < runs_.size(); ++side) {
    const Parameters key = in_run(runs_[side], series);
    database_.for_each(
        "SELECT wall_dist FROM distributions "
        "WHERE run = ?1 AND name = ?2 AND seq_len IS ?3 AND labels = ?4 AND n > 0",
        key, [&](std::span<const Value> row) { sides[side].add_distribution(row[0].text()); });
    if (sides[side].count() == 0) continue;
    has_times = true;
    spectra[side] = spectrum_of(sides[side], fractions_);
    timelines[side] = timeline(key, sides[side].count());
  }
  if (!has_times) return {};
  return JsonText::object({{"spectrum", spectra},
                           {"histogram", histogram_of(sides, buckets_)},
                           {"timeline", timelines},
                           {"trend", trend(series)},
                           {"sweeps", sweeps}});
}

// Part by part, since ORDER BY over `samples` would sort them all.
JsonText PagePlots::timeline(const Parameters& series, std::uint64_t count) {
  const Rows parts = database_.query(
      "SELECT part.id, unordered FROM latdb_run AS run "
      "JOIN latdb_series AS series ON run_id = run.id "
      "JOIN latdb_part AS part ON series_id = series.id WHERE run.name = ?1 AND series.name = ?2 "
      "AND seq_len IS ?3 AND labels = ?4 ORDER BY source_id",
      series);
  Timeline timeline(count, stretches_);
  std::vector<std::int64_t> ids;
  for (const Row& part : parts) {
    if (part["unordered"].integer() != 0) return {};
    ids.push_back(part["id"].integer());
  }
  if (DistantRuns* const distant = distant_holder(database_.tables(), series.front().text())) {
    for (const auto& stretch : distant->timeline(ids, timeline.stretches()))
      timeline.add_stretch(stretch);
  } else {
    for (const std::int64_t id : ids) {
      database_.for_each(
          "SELECT wall_us, ts FROM latdb_part_sample WHERE part_id = ?1 AND wall_us NOT NULL", {id},
          [&](std::span<const Value> row) { timeline.add(row[0], row[1]); });
    }
  }
  return timeline.to_json(parts.size() == 1);
}

JsonText PagePlots::trend(const PageSeries& series) {
  if (trend_runs_.size() <= runs_.size()) return {};
  JsonItems p50(trend_runs_.size());
  JsonItems p99(trend_runs_.size());
  bool has_history = false;
  for (std::size_t i = 0; i < trend_runs_.size(); ++i) {
    const Value& run = trend_runs_.rows[i]["name"];
    for (const Row& row :
         database_.query("SELECT p50_us, p99_us FROM latency_report WHERE run = ?1 AND name = ?2 "
                         "AND seq_len IS ?3 AND labels = ?4 AND n > 0",
                         in_run(run, series))) {
      p50[i] = row["p50_us"];
      p99[i] = row["p99_us"];
      has_history |= run.text() != runs_.front() && run.text() != runs_.back();
    }
  }
  return has_history ? JsonText::object({{"p50", p50}, {"p99", p99}}) : JsonText();
}

}  // namespace latdb
