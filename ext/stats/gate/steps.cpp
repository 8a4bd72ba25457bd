#include "ext/stats/gate/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ext/stats/gate/shift.hpp"

namespace latdb::stats {
namespace {

constexpr std::size_t shortest_level = 3;
// Keeps the search linear. A cut that only this forces is too small to be reported.
constexpr std::size_t longest_level = 200;

// The standard deviation, from the moves between neighbours, of which steps and outliers spoil few.
double noise_of(std::span<const double> values) {
  constexpr double least_noise = 0.002;
  constexpr double median_move = 0.9539;  // Between two standard normal values.
  std::vector<double> moves;
  for (std::size_t i = 1; i < values.size(); ++i) {
    moves.push_back(std::abs(values[i] - values[i - 1]));
  }
  const double rough = median_of(moves) / median_move;
  // The mean square of the ordinary moves is steadier than their median.
  std::erase_if(moves, [&](double move) { return move > 5 * rough; });
  double squares = 0;
  for (const double move : moves) squares += move * move;
  return std::max({rough, std::sqrt(squares / static_cast<double>(2 * moves.size())), least_noise});
}

// Pulls each value to within `reach` of the median around it, which spares a level that lasts.
std::vector<double> without_outliers(std::span<const double> values, double reach) {
  constexpr std::size_t width = 2 * shortest_level - 1;
  std::vector<double> calm;
  calm.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t first = std::min(i - std::min(i, width / 2), values.size() - width);
    const double median = median_of(values.subspan(first, width));
    calm.push_back(std::clamp(values[i], median - reach, median + reach));
  }
  return calm;
}

// The bounds, from 0 to the size, of the levels with the least squared error plus `penalty` each.
std::vector<std::size_t> best_levels(std::span<const double> values, double penalty) {
  std::vector<double> cost(values.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> start(values.size() + 1);
  cost[0] = 0;
  for (std::size_t end = shortest_level; end <= values.size(); ++end) {
    double sum = 0;
    double squares = 0;
    for (std::size_t length = 1; length <= std::min(end, longest_level); ++length) {
      const double offset = values[end - length] - values[end - 1];
      sum += offset;
      squares += offset * offset;
      const double total =
          cost[end - length] + squares - sum * sum / static_cast<double>(length) + penalty;
      if (length < shortest_level || total >= cost[end]) continue;
      cost[end] = total;
      start[end] = end - length;
    }
  }
  std::vector<std::size_t> bounds{values.size()};
  while (bounds.back() > 0) bounds.push_back(start[bounds.back()]);
  std::reverse(bounds.begin(), bounds.end());
  return bounds;
}

}  // namespace

double least_positive(std::span<const double> history) {
  double least = std::numeric_limits<double>::max();
  for (const double value : history) {
    if (value > 0) least = std::min(least, value);
  }
  return least;
}

std::vector<double> history_logarithms(std::span<const double> history) {
  const double least = least_positive(history);
  std::vector<double> logarithms;
  logarithms.reserve(history.size());
  for (const double value : history) {
    logarithms.push_back(value > 0 ? std::log(value) : std::log(least) - std::log(2));
  }
  return logarithms;
}

std::vector<Step> find_steps(std::span<const double> history, double least_change) {
  if (history.size() < 2 * shortest_level) return {};
  std::vector<double> values = history_logarithms(history);
  const double noise = noise_of(values);
  const auto size = static_cast<double>(values.size());
  // A short history measures its own noise poorly, and has to show more.
  const double penalty = (3 * std::log(size) + 6 + 60 / size) * noise * noise;
  // With this, two runs at the very end count as a level, while one outlier there still does not.
  values.push_back(median_of(std::span(values).last(shortest_level)));
  std::vector<std::size_t> bounds = best_levels(without_outliers(values, 2 * noise), penalty);
  bounds.back() = history.size();

  const auto level = [&](std::span<const double> of, std::size_t index) {
    return median_of(of.subspan(bounds[index], bounds[index + 1] - bounds[index]));
  };
  std::vector<Step> steps;
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i) {
    // An outlier beside a step can move the cut, and so mix the levels.
    const auto is_nearer = [&](std::size_t at, std::size_t one, std::size_t other) {
      return std::abs(values[at] - level(values, one)) + 2 * noise <
             std::abs(values[at] - level(values, other));
    };
    std::size_t& cut = bounds[i];
    while (cut + 1 < bounds[i + 1] && is_nearer(cut, i - 1, i)) ++cut;
    if (cut - 1 > bounds[i - 1] && is_nearer(cut - 1, i, i - 1)) --cut;
    const double rise = std::abs(level(values, i) - level(values, i - 1));
    if (rise <= std::max(std::log1p(least_change), noise) || cut < shortest_level ||
        cut + 1 == history.size())
      continue;
    steps.push_back({cut, level(history, i - 1), level(history, i)});
  }
  return steps;
}

}  // namespace latdb::stats
