#include "src/query/risen_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/slice/distant_runs.hpp"
#include "ext/stats/gate/probability.hpp"
#include "ext/stats/gate/shift.hpp"
#include "src/render/readable.hpp"
#include "src/store/profiles.hpp"

namespace latdb {
namespace {

// A function's own time in each profile of base and of head, in microseconds.
using FunctionTimes = std::array<std::vector<double>, 2>;

struct Rise {
  std::string function;
  double base_us;
  double amount_us;
};

std::map<std::string, FunctionTimes> times_in(Database& database, const std::array<Rows, 2>& sides,
                                              std::size_t pairs) {
  std::map<std::string, FunctionTimes> times;
  const FunctionTimes none{std::vector<double>(pairs), std::vector<double>(pairs)};
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (std::size_t i = 0; i < pairs; ++i) {
      database.for_each(
          "SELECT name, self_weight FROM latdb_frame_weight CROSS JOIN latdb_frame ON id = "
          "frame_id WHERE source_id = ?1 AND self_weight > 0",
          {sides[side].rows[i]["source_id"]}, [&](std::span<const Value> row) {
            times.try_emplace(row[0].text(), none).first->second[side][i] += row[1].real() / 1000;
          });
    }
  }
  return times;
}

// The largest first. One that would not change an execution by a thousandth is left out.
std::vector<Rise> proven_rises(std::map<std::string, FunctionTimes> times) {
  double total_us = 0;
  for (const auto& [function, sides] : times) total_us += stats::mean_of(sides[1]);
  // The many functions with a sample or two would only use up the chance of error.
  std::erase_if(times,
                [&](const auto& each) { return stats::mean_of(each.second[1]) < total_us / 100; });
  std::vector<Rise> rises;
  for (const auto& [function, sides] : times) {
    const stats::PairShift shift = stats::difference_shift(sides[0], sides[1], sides[0].size() / 5);
    const double tail = 0.025 / static_cast<double>(times.size());
    const double noise = stats::student_critical(tail, shift.degrees) * shift.error;
    if (shift.estimate() > std::max(noise, total_us / 1000))
      rises.push_back({function, stats::mean_of(sides[0]), shift.estimate()});
  }
  std::ranges::stable_sort(rises, std::greater(), &Rise::amount_us);
  return rises;
}

}  // namespace

std::optional<GateReport::Cause> risen_functions(Database& database,
                                                 const std::vector<std::string>& runs) {
  if (runs[0] == runs[1] || !has_profile(database, runs[0]) || !has_profile(database, runs[1]))
    return std::nullopt;
  fetch_runs(database.tables(), runs, DistantRuns::Need::profiles);
  const std::string sql =
      "SELECT source_id, event FROM latdb_run_profile WHERE run = ?1 AND unit = 'ns' ORDER BY 1";
  const std::array sides{database.query(sql, {runs[0]}), database.query(sql, {runs[1]})};
  const std::size_t pairs = std::min(sides[0].size(), sides[1].size());
  if (pairs < 3 || sides[0].rows[0]["event"] != sides[1].rows[0]["event"]) return std::nullopt;

  const std::vector<Rise> rises = proven_rises(times_in(database, sides, pairs));
  if (rises.empty())
    return {{"No function's time rose by more than it varies between executions."}};
  constexpr std::size_t most_named = 5;
  GateReport::Cause cause{"Functions whose own time rose, in one execution:"};
  for (const auto& [function, base_us, amount_us] :
       std::span(rises).first(std::min(rises.size(), most_named))) {
    cause.details.push_back(
        fmt::format("{} {} to {}, {}", shortened(printable(function), 100),
                    readable_duration(base_us), readable_duration(base_us + amount_us),
                    base_us > 0 ? readable_change(amount_us / base_us * 100) : "new"));
  }
  if (rises.size() > most_named)
    cause.details.push_back(fmt::format("and {} more", rises.size() - most_named));
  return cause;
}

}  // namespace latdb
