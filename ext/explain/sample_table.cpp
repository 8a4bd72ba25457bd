#include "ext/explain/sample_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "ext/explain/evidence.hpp"
#include "ext/secrets/masking.hpp"
#include "ext/values/timestamp.hpp"

namespace latdb::explain {
namespace {

constexpr std::size_t edges_of_numbers = 128;
constexpr std::size_t edges_of_time = 1024;

// The roundest that is above `low` and at most `high`: as a number, or by the clocks of a zone.
Axis::Edge round_edge(double low, double high, const std::optional<TimeZone>& zone) {
  const bool is_date = zone && timestamp_from_number(Number::real(high));
  const int offset = is_date ? zone->era_at(high).offset : 0;
  const auto multiple = [&](double unit) {
    // Through text, so that it is the number that a condition will give.
    const int shift = unit > 1 ? offset : 0;
    const double value = std::floor((high + shift) / unit) * unit - shift;
    return parse_number(fmt::format("{:.15g}", value)).value_or(Number()).as_real();
  };
  if (zone) {
    for (const double unit :
         {86'400.0, 3600.0, 1800.0, 600.0, 300.0, 60.0, 30.0, 10.0, 5.0, 1.0, 0.1, 0.01}) {
      if (multiple(unit) > low) return {multiple(unit), unit};
    }
    return {multiple(0.001), 0.001};
  }
  const double largest = std::ceil(std::log10(std::max(std::abs(low), std::abs(high))));
  for (int digits = 0; digits < 15; ++digits) {
    const double unit = std::pow(10.0, largest - digits);
    for (const double step : {unit, unit / 2}) {
      if (multiple(step) > low) return {multiple(step), step};
    }
  }
  return {high, 0};
}

// Between quantiles of all values and of the slow ones, so that they lie close where that matters.
// NaN stands for none. Only times have a `zone`.
std::vector<Axis::Edge> edges_for(const std::vector<double>& numbers,
                                  const std::vector<std::uint8_t>& is_slow,
                                  const std::optional<TimeZone>& zone) {
  const bool is_time = zone.has_value();
  const std::size_t wanted = is_time ? edges_of_time : edges_of_numbers;
  std::vector<double> points;
  for (const bool only_slow : {false, true}) {
    std::vector<double> some;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (!std::isnan(numbers[row]) && (!only_slow || is_slow[row] != 0))
        some.push_back(numbers[row]);
    }
    std::ranges::sort(some);
    for (std::size_t i = 0; i <= wanted && !some.empty(); ++i)
      points.push_back(some[i * (some.size() - 1) / wanted]);
  }
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  constexpr std::size_t few = 32;
  std::vector<Axis::Edge> edges;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Axis::Edge edge = !is_time && points.size() <= few
                                ? Axis::Edge{points[i], 0}
                                : round_edge(points[i - 1], points[i], zone);
    if (edges.empty() || edge.value > edges.back().value) edges.push_back(edge);
  }
  return edges;
}

Axis ordered_axis(std::string field, const std::vector<double>& numbers,
                  const std::vector<std::uint8_t>& is_slow,
                  const std::optional<TimeZone>& zone = {}) {
  Axis axis{std::move(field), zone ? Axis::Kind::time : Axis::Kind::ranges};
  axis.edges = edges_for(numbers, is_slow, zone);
  axis.codes.reserve(numbers.size());
  for (const double number : numbers) {
    const auto before =
        std::ranges::upper_bound(axis.edges, number, {}, &Axis::Edge::value) - axis.edges.begin();
    axis.codes.push_back(std::isnan(number) ? 0 : static_cast<std::uint32_t>(before + 1));
  }
  return axis;
}

// For each code, or none if some value is no number.
std::vector<double> numbers_among(const std::vector<std::string>& values) {
  std::vector<double> numbers;
  for (const std::string& value : values) {
    const std::optional<Number> number = parse_number(value);
    if (!number && !text_cell(value).is_missing()) return {};
    numbers.push_back(number ? number->as_real() : NAN);
  }
  return numbers;
}

bool is_same_in_each_series(const Axis& axis, const std::vector<std::uint32_t>& series) {
  constexpr std::uint32_t unseen = UINT32_MAX;
  std::vector<std::uint32_t> codes(std::ranges::max(series) + std::size_t{1}, unseen);
  for (std::size_t row = 0; row < series.size(); ++row) {
    const std::uint32_t before = std::exchange(codes[series[row]], axis.codes[row]);
    if (before != unseen && before != axis.codes[row]) return false;
  }
  return true;
}

// The samples' indexes by side and time. Those without a ts go by how far into their part they lie.
std::vector<std::uint32_t> in_order_of_time(const std::vector<KeptSample>& samples) {
  std::map<std::pair<bool, std::uint32_t>, double> lengths;
  for (const KeptSample& sample : samples) {
    if (!std::isnan(sample.ts)) continue;
    double& length = lengths[{sample.is_head, sample.part}];
    length = std::max(length, static_cast<double>(sample.place + 1));
  }
  std::vector<std::tuple<bool, bool, double, std::uint32_t>> keys;
  keys.reserve(samples.size());
  for (const KeptSample& sample : samples) {
    const bool is_dated = !std::isnan(sample.ts);
    keys.emplace_back(sample.is_head, is_dated,
                      is_dated ? sample.ts
                               : sample.source + static_cast<double>(sample.place) /
                                                     lengths[{sample.is_head, sample.part}],
                      keys.size());
  }
  std::ranges::sort(keys);
  std::vector<std::uint32_t> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(std::get<3>(key));
  return order;
}

bool is_plain_value(const std::string& value) {
  return trim(value) == value && !value.starts_with('=') && !contains(value, "*") &&
         !contains(' ' + value + ' ', Condition::conjunction);
}

// With its sign. No condition can hold the conjunction, so a star stands for some of that.
std::string equal_to(std::string value) {
  if (is_plain_value(value)) return '=' + value;
  if (!contains(value + ' ', Condition::conjunction)) return "==" + value;
  for (std::size_t at = 0; (at = value.find(" &&")) != std::string::npos;) value[at + 2] = '*';
  if (value.front() == '=' || is_space(value.front())) value.front() = '*';
  return '=' + value;
}

// Where most of a field's values are slow, none stands out alone. This divides them into the few
// that are quickest in head, and the others. Series with limits of their own are all equally slow.
std::optional<Axis> axis_of_most(const Axis& field, const SampleTable& table) {
  constexpr std::size_t most_values = 64;
  constexpr std::size_t most_excluded = 5;
  if (field.values.size() > most_values || (table.is_stratified && field.is_of_series))
    return std::nullopt;
  struct Count {
    double slow = 0;
    double rows = 0;
    std::uint32_t code = 0;
  };
  std::vector<Count> counts(field.values.size());
  Count all;
  for (const std::uint32_t row : table.rows_of_side(true)) {
    for (Count* const count : {&counts[field.codes[row]], &all})
      *count = {count->slow + table.is_slow[row], count->rows + 1, field.codes[row]};
  }
  std::erase_if(counts, [](const Count& count) { return count.rows == 0; });
  std::ranges::stable_sort(counts, {}, [](const Count& count) { return count.slow / count.rows; });
  std::size_t chosen = 0;
  double best = 0;
  Count quick;
  for (std::size_t i = 0; i < most_excluded && 2 * (i + 1) < counts.size() &&
                          is_plain_value(field.values[counts[i].code]);
       ++i) {
    quick = {quick.slow + counts[i].slow, quick.rows + counts[i].rows};
    const double evidence =
        rate_evidence(all.slow - quick.slow, all.rows - quick.rows, quick.slow, quick.rows);
    if (evidence > best) std::tie(best, chosen) = std::pair(evidence, i + 1);
  }
  if (chosen == 0) return std::nullopt;
  Axis axis{field.field, Axis::Kind::exclusion};
  axis.is_of_series = field.is_of_series;
  axis.choices = std::pow(counts.size(), chosen + 1);
  std::vector<std::uint32_t> codes(field.values.size(), 1);
  for (const Count& count : std::span(counts).first(chosen)) {
    codes[count.code] = 0;
    axis.values.push_back(field.values[count.code]);
  }
  std::ranges::sort(axis.values);
  for (const std::uint32_t code : field.codes) axis.codes.push_back(codes[code]);
  return axis;
}

std::string edge_text(const Axis& axis, std::uint32_t code, const TimeZone& zone) {
  const double value = axis.edges[code - 2].value;
  if (axis.kind != Axis::Kind::time || !timestamp_from_number(Number::real(value), std::nullopt))
    return number_text(Number::narrowest(value));
  std::string date = format_timestamp(value);
  for (const std::string_view zeros : {".000Z", ":00Z"}) {
    if (!date.ends_with(zeros)) break;
    date.replace(date.size() - zeros.size(), zeros.size(), "Z");
  }
  return timestamp_in_zone(date, zone);
}

}  // namespace

SampleTable::SampleTable(Gathered& gathered, const Question& question)
    : is_stratified(question.above.empty()),
      shown_zone(question.is_for_people ? question.selection.zone : TimeZone()) {
  const std::vector<KeptSample>& samples = gathered.samples;
  if (samples.empty()) return;
  std::vector<std::uint32_t> order = in_order_of_time(samples);
  const auto in_base =
      static_cast<std::size_t>(std::ranges::count(samples, false, &KeptSample::is_head));
  std::vector<std::uint8_t> windows(samples.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    windows[order[i]] = static_cast<std::uint8_t>(i < in_base ? i * window_count / in_base
                                                              : (i - in_base) * window_count /
                                                                    (order.size() - in_base));
  }
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) {
    return std::pair(samples[i].is_head, is_stratified ? samples[i].series : 0);
  });
  std::vector<double> numbers;
  for (const std::uint32_t i : order) {
    series.push_back(samples[i].series);
    is_slow.push_back(samples[i].is_slow ? 1 : 0);
    is_head.push_back(samples[i].is_head ? 1 : 0);
    window.push_back(windows[i]);
    numbers.push_back(samples[i].is_head ? samples[i].ts : NAN);
  }
  Axis time = ordered_axis("ts", numbers, is_slow, question.selection.zone);

  for (KeptField& field : gathered.fields) {
    Axis axis{field.name, Axis::Kind::values, {}, std::move(field.values)};
    for (const std::uint32_t i : order) axis.codes.push_back(field.codes[i]);
    field.codes = {};
    if (std::ranges::count(axis.codes, axis.codes.front()) == std::ssize(axis.codes)) continue;
    axis.is_of_series = is_same_in_each_series(axis, series);
    const std::vector<double> of_codes =
        axis.values.size() > 3 ? numbers_among(axis.values) : std::vector<double>();
    const Axis& values = axes.emplace_back(std::move(axis));
    if (of_codes.empty()) {
      if (std::optional<Axis> most = axis_of_most(values, *this)) axes.push_back(std::move(*most));
      continue;
    }
    std::ranges::transform(values.codes, numbers.begin(),
                           [&](std::uint32_t code) { return of_codes[code]; });
    Axis ranges = ordered_axis(field.name, numbers, is_slow);
    ranges.is_of_series = values.is_of_series;
    if (!ranges.edges.empty()) axes.push_back(std::move(ranges));
  }
  if (!time.edges.empty()) axes.push_back(std::move(time));
}

RowList SampleTable::rows_where(const RowList& rows, const Terms& terms, bool wanted) const {
  RowList kept(rows.size());
  std::size_t count = 0;
  for (const std::uint32_t row : rows) {
    kept[count] = row;
    count += holds(terms, row) == wanted ? 1U : 0U;
  }
  kept.resize(count);
  return kept;
}

RowList SampleTable::rows_of_side(bool head) const {
  const auto in_base = static_cast<std::uint32_t>(std::ranges::count(is_head, 0));
  RowList rows(head ? is_head.size() - in_base : in_base);
  std::iota(rows.begin(), rows.end(), head ? in_base : 0);
  return rows;
}

std::string SampleTable::condition(Terms terms, bool is_masked) const {
  std::ranges::sort(terms);
  std::vector<std::string> parts;
  for (const Term& term : terms) {
    const Axis& axis = axes[term.axis];
    const auto spelled = [&](const std::string& value) {
      return is_masked ? masked_value(value, axis.field) : value;
    };
    if (axis.kind == Axis::Kind::values) {
      const std::string& value = axis.values[term.first];
      const std::string shown = term.first < term.last ? "*" : spelled(value);
      parts.push_back(axis.field +
                      (term.first == term.last && shown == value ? equal_to(value) : '=' + shown));
    } else if (axis.kind == Axis::Kind::exclusion) {
      for (const std::string& value : axis.values)
        parts.push_back(axis.field + "!=" + spelled(value));
    } else {
      if (term.first > 1)
        parts.push_back(axis.field + ">=" + spelled(edge_text(axis, term.first, shown_zone)));
      if (term.last + 1 < axis.code_count())
        parts.push_back(axis.field + '<' + spelled(edge_text(axis, term.last + 1, shown_zone)));
    }
  }
  return join(parts, Condition::conjunction);
}

}  // namespace latdb::explain
