#include "ext/stats/gate/history.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "ext/stats/gate/scale.hpp"
#include "ext/stats/gate/shift.hpp"
#include "ext/stats/gate/steps.hpp"

namespace latdb::stats {
namespace {

// A history in logarithms, and what the runs before its latest two say of it.
class Track {
 public:
  explicit Track(std::span<const double> values) : values_(values) {
    const std::span<const double> earlier = values_.first(values_.size() - 2);
    level_ = median_of(earlier.last(5));
    std::vector<double> squares(earlier.size() - 1);
    for (std::size_t i = 0; i < squares.size(); ++i) {
      squares[i] = (earlier[i + 1] - earlier[i]) * (earlier[i + 1] - earlier[i]);
    }
    // One outlying run makes two large moves.
    std::ranges::nth_element(squares, squares.begin() + 2, std::greater());
    squares[0] = squares[1] = squares[2];
    sigma_ = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) /
                       static_cast<double>(2 * squares.size()));
  }

  double level() const { return level_; }
  double sigma() const { return sigma_; }
  // Fewer than ten earlier runs measure their own noise poorly, and have to show more.
  double margin(double allowed) const {
    const double shortness = std::max(10 / static_cast<double>(values_.size() - 2), 1.0);
    return std::max(4 * shortness * shortness * sigma_, allowed);
  }

  // How many of the latest are over the level by more than `rise`, or 0 if not both of two are.
  std::size_t runs_over(double rise) const {
    const auto is_over = [&](double value) { return exceeds(value - level_, rise); };
    const auto over =
        std::find_if_not(values_.rbegin(), values_.rend(), is_over) - values_.rbegin();
    return over >= 2 ? static_cast<std::size_t>(over) : 0;
  }

  bool has_dropped() const {
    return std::max(values_.back(), values_[values_.size() - 2]) < level_ - 2 * sigma_;
  }

 private:
  std::span<const double> values_;
  double level_ = 0;
  double sigma_ = 0;
};

// Logarithms, of the runs in which a series had others beside it.
struct SuiteTracks {
  std::vector<double> relative;
  std::vector<double> others;
  std::vector<double> suite;
};

std::optional<SuiteTracks> suite_tracks(std::span<const HistoryRun> runs,
                                        std::span<const double> logarithms) {
  SuiteTracks tracks;
  auto& [relative, others, suite] = tracks;
  for (std::vector<double>* const track : {&relative, &others, &suite}) track->reserve(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].others <= 0 || runs[i].suite <= 0) {
      if (i + 2 >= runs.size()) return std::nullopt;
      continue;
    }
    others.push_back(std::log(runs[i].others));
    suite.push_back(std::log(runs[i].suite));
    relative.push_back(logarithms[i] - others.back());
  }
  if (relative.size() < shortest_history) return std::nullopt;
  return tracks;
}

}  // namespace

std::optional<HistoryCheck> check_history(std::span<const HistoryRun> runs, Budget budget) {
  if (runs.size() < shortest_history) return std::nullopt;
  std::vector<double> times(runs.size());
  std::ranges::transform(runs, times.begin(), &HistoryRun::time);
  const std::vector<double> logarithms = history_logarithms(times);
  const Track own(logarithms);
  const double level = median_of(std::span(times).last(shortest_history).first(5));
  if (budget.kind == Budget::Kind::limit) {
    return HistoryCheck{level, budget.amount, own.runs_over(std::log(budget.amount) - own.level())};
  }

  const double allowed = Scale{true, std::exp(own.level())}.allowed_shift(budget);
  const auto check = [](const Track& track, double expected, double rise) {
    return HistoryCheck{expected, expected * std::exp(rise), track.runs_over(rise)};
  };
  const HistoryCheck alone = check(own, level, own.margin(allowed));
  const std::optional<SuiteTracks> tracks = suite_tracks(runs, logarithms);
  if (!tracks) return alone;

  // Where the others may have got faster for good, a series that stayed as it was did not get
  // slower.
  const Track relative(tracks->relative);
  const HistoryCheck chosen = relative.sigma() < own.sigma() && !Track(tracks->others).has_dropped()
                                  ? check(relative, std::exp(relative.level()) * runs.back().others,
                                          relative.margin(allowed))
                                  : alone;
  HistoryCheck with_suite = check(own, level, allowed);
  if (chosen.runs_over > 0 || with_suite.runs_over == 0) return chosen;
  const Track suite(tracks->suite);
  with_suite.runs_over = std::min(with_suite.runs_over, suite.runs_over(suite.margin(allowed)));
  with_suite.is_by_suite = true;
  return with_suite.runs_over > 0 ? with_suite : chosen;
}

}  // namespace latdb::stats
