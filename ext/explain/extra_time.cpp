#include "ext/explain/extra_time.hpp"

#include "ext/base/error.hpp"
#include "ext/explain/answer_rows.hpp"
#include "ext/explain/child_times.hpp"

namespace latdb::explain {
namespace {

// Of the samples that have some field.
struct TimeSums {
  void add(const TimeSums& more) {
    count += more.count;
    field += more.field;
    metric += more.metric;
    longer += more.longer;
    shorter += more.shorter;
  }

  double count = 0;
  double field = 0;
  double metric = 0;
  double longer = 0;   // The samples in which the field is above the metric,
  double shorter = 0;  // and below it.
};

// By series, and then by time field. The second of each pair is of the slow samples.
using SumsBySeries = std::map<std::uint32_t, std::vector<std::array<TimeSums, 2>>>;

SumsBySeries sum_times(const SlowSamples& side, const FieldSurvey& survey,
                       std::set<std::size_t>& unreadable) {
  std::vector<Measure> fields;
  for (const std::string& name : survey.times)
    fields.emplace_back(side.slicer.run(), name, "explain");
  const auto needs = [&](const std::string& name) {
    return side.metric().reads(name) ||
           std::ranges::any_of(fields, [&](const Measure& time) { return time.reads(name); });
  };
  SumsBySeries all;
  side.slicer.visit(needs, [&](const Selected& selected, const Columns& samples, BlockPlace) {
    SampleView view{*selected.part, samples, selected.rows};
    std::vector<Numbers> times(fields.size());
    std::set<std::size_t> failed;
    for (std::size_t i = 0; i < times.size(); ++i) {
      const RunField& field = fields[i].field();
      if (field.place == RunField::Place::column && samples[field.column].empty()) continue;
      try {
        times[i] = fields[i].amounts(view);
      } catch (const Error&) {
        failed.insert(i);
      }
    }
    SumsBySeries own;
    side.for_each(selected, view, [&](const SlowSamples::Reading& reading) {
      const auto count = static_cast<double>(samples.count(view.rows[reading.place]));
      auto& sums = own.try_emplace(reading.series, times.size()).first->second;
      for (std::size_t i = 0; i < times.size(); ++i) {
        if (!times[i].has(reading.place)) continue;
        const double time = times[i].at(reading.place).as_real();
        const double value = reading.value.as_real();
        sums[i][reading.is_slow ? 1 : 0].add({count, count * time, count * value,
                                              time > value ? count : 0, time < value ? count : 0});
      }
    });
    return [&, own = std::move(own), failed = std::move(failed)] {
      unreadable.insert(failed.begin(), failed.end());
      for (const auto& [series, more] : own) {
        auto& sums = all.try_emplace(series, more.size()).first->second;
        for (std::size_t i = 0; i < more.size() * 2; ++i)
          sums[i / 2][i % 2].add(more[i / 2][i % 2]);
      }
    };
  });
  return all;
}

bool is_the_latency(const RunField& field) {
  return field.is(SampleColumn::wall_us) || field.place == RunField::Place::latency;
}

// A time that contains the metric grows with it, and is not where it went. Names cannot tell which
// do, but the values can: a part is no longer than its whole. The latency is taken for the whole
// unless a field is clearly longer, since a part that another clock measured may at times exceed
// it.
bool contains_metric(std::span<const SumsBySeries> sides, std::size_t field,
                     const Measure& metric) {
  TimeSums all;
  for (const SumsBySeries& side : sides) {
    for (const auto& [series, times] : side) {
      for (const TimeSums& sums : times[field]) all.add(sums);
    }
  }
  if (!is_the_latency(metric.field())) return metric.is_time() && all.longer >= all.shorter;
  return all.longer > 4 * all.shorter && all.longer * 100 > all.count;
}

std::vector<Value> row_of_child(const ChildTime& child, const ChildTimes& all,
                                const std::string& metric) {
  constexpr std::array<const char*, 4> growths{nullptr, "time", "number", "repetition"};
  const char* const growth = growths.at(static_cast<std::size_t>(child.growth));
  const auto count = [&](const ChildTime::Means& means) {
    return child.is_self ? Value() : Value(means.count);
  };
  return {join(child.path, " > "),
          all.n_slow,
          child.usual.time_us,
          child.slow.time_us,
          child.extra_us(),
          100 * child.extra_us() / all.extra_us,
          metric,
          child.path.back(),
          child.path.size() - 1,
          count(child.usual),
          count(child.slow),
          growth != nullptr ? Value(growth) : Value()};
}

}  // namespace

Rows extra_time_rows(std::span<const SlowSamples> sides, const FieldSurvey& survey,
                     std::set<std::string>& warnings) {
  std::set<std::size_t> unreadable;
  std::vector<SumsBySeries> sums;
  for (const SlowSamples& side : sides) sums.push_back(sum_times(side, survey, unreadable));
  for (const std::size_t field : unreadable)
    warnings.insert(
        fmt::format("{0} is left out, since some of its cells are no times; latdb report --metric "
                    "{0} shows one",
                    survey.times[field]));
  const Measure& metric = sides.back().metric();
  std::vector<std::vector<Value>> rows;
  for (std::size_t field = 0; field < survey.times.size(); ++field) {
    TimeSums slow;
    TimeSums usual;
    for (const auto& [series, times] : sums.back()) {
      const auto others = sums.front().find(series);
      if (others == sums.front().end()) continue;
      const TimeSums& own = times[field][1];
      const TimeSums& other = others->second[field][sides.size() == 2 ? 1 : 0];
      if (other.count == 0) continue;
      slow.add(own);
      usual.field += other.field * own.count / other.count;
      usual.metric += other.metric * own.count / other.count;
    }
    if (slow.count == 0 || unreadable.contains(field) || contains_metric(sums, field, metric))
      continue;
    const double extra = slow.field - usual.field;
    const double all_extra = slow.metric - usual.metric;
    const bool has_share = sides.back().slicer.selector().kind_of(0).is_time() && all_extra > 0;
    rows.push_back({survey.times[field], static_cast<std::int64_t>(slow.count),
                    usual.field / slow.count, slow.field / slow.count, extra / slow.count,
                    has_share ? Value(100 * extra / all_extra) : Value(), metric.field().typed});
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const std::vector<Value>& row) { return row[4].real(); });
  const ChildTimes children = is_the_latency(metric.field()) ? child_times(sides) : ChildTimes();
  for (const ChildTime& child : children.rows)
    rows.push_back(row_of_child(child, children, metric.field().typed));
  ColumnNames columns{"field",  "n_slow", "usual_us", "slow_us",     "extra_us",   "extra_pct",
                      "metric", "span",   "depth",    "usual_count", "slow_count", "grew"};
  for (std::vector<Value>& row : rows) row.resize(columns.size());
  return rows_of(std::move(columns), std::move(rows));
}

}  // namespace latdb::explain
