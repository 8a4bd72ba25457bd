#include "src/transfer/cluster/fetch/summary_queries.hpp"

#include "src/transfer/cluster/protocol/sample_row.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

// `aggregate` goes over all the rows of the source.
template <typename T>
T select_one(Cluster& cluster, const PushedSource& source, const std::string& aggregate) {
  std::vector<T> answer = select_counted<T>(
      cluster, fmt::format("SELECT count(), {} FROM {}", aggregate, source.rows_in(cluster)),
      source.manifest.total(&PushedPart::rows), source.commit.run);
  return answer.empty() ? T() : std::move(answer.front());
}

}  // namespace

std::vector<double> outermost_times(Cluster& cluster, const PushedSource& source, RunEnd end,
                                    std::size_t count) {
  // No count can prove the first few of an order, so they only say how far in to look.
  const bool is_last = end == RunEnd::last;
  const auto guess = cluster.server().select<double>(
      fmt::format("SELECT ts FROM {} AND NOT isNaN(ts) ORDER BY ts {} LIMIT {}",
                  source.rows_in(cluster), is_last ? "DESC" : "ASC", count));
  const double innermost = guess.size() == count ? guess.back() : is_last ? -HUGE_VAL : HUGE_VAL;
  auto [times, ties] = select_one<std::pair<std::vector<double>, std::size_t>>(
      cluster, source,
      fmt::format("groupArrayIf(ts, ts {0} {1}), countIf(ts = {1})", is_last ? '>' : '<',
                  literal(innermost)));
  times.insert(times.end(), std::min(ties, count), innermost);
  return times;
}

DistantRuns::Timings timings_of(Cluster& cluster, const PushedSource& source, double first,
                                double last) {
  return select_one<DistantRuns::Timings>(
      cluster, source,
      fmt::format("groupArrayIf((ts, wall_us), ts >= {} AND ts <= {} AND NOT isNaN(wall_us))",
                  literal(first), literal(last)));
}

ColumnChoice::NumberSet columns_with_reals(Cluster& cluster, const PushedSource& source) {
  std::vector<std::string> bits;
  for (std::size_t column = 0; column < real_columns; ++column)
    bits.push_back(fmt::format("max({}) * {}", is_real_in_sql(column), 1 << column));
  return select_one<std::uint8_t>(cluster, source, "toUInt8(" + join(bits, " + ") + ')');
}

std::vector<DistantRuns::TimelineStretch> timeline_of(Cluster& cluster,
                                                      std::span<const PartOfSource> parts,
                                                      std::uint64_t count) {
  std::vector<std::string> conditions;
  std::vector<std::string> sources;
  std::vector<std::string> starts;
  std::int64_t total = 0;
  for (const auto& [source, index] : parts) {
    conditions.push_back(fmt::format("({} AND part = {})", source->rows_condition(), index));
    sources.push_back(fmt::format("toUInt64({})", source->manifest.source));
    starts.push_back(fmt::format("toUInt64({})", total));
    total += source->manifest.parts[index].timed;
  }
  const std::string rank =
      fmt::format("toUInt64(transform(source, [{}], [{}], toUInt64(0)) + position - untimed)",
                  join(sources, ", "), join(starts, ", "));
  const std::string sql = fmt::format(
      "SELECT count(), quantileExactWeighted(0.5)(wall_us, copies), max(wall_us) "
      "FROM {0} WHERE ({1}) AND NOT isNaN(wall_us) GROUP BY {2} ORDER BY {2}",
      cluster.table("sample"), join(conditions, " OR "),
      fmt::format("intDiv(({} + 1) * {} - 1, {})", rank, count, total));
  std::vector<DistantRuns::TimelineStretch> stretches;
  for (const auto& [median, max] : select_counted<std::pair<double, double>>(
           cluster, sql, total, parts.front().source->commit.run))
    stretches.push_back({median, max});
  return stretches;
}

}  // namespace latdb::cluster
