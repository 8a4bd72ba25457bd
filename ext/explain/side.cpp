#include "ext/explain/side.hpp"

namespace latdb::explain {
namespace {

Values slice_values(Slicer& slicer, SeriesNumbers& numbers) {
  Values values;
  slicer.slice(SliceDepth::distributions, [&](SlicePiece& piece) {
    const std::uint32_t series = numbers.number_of(piece.key.identity());
    if (series >= values.by_series.size()) values.by_series.resize(series + std::size_t{1});
    values.samples += piece.n_samples;
    values.failed += piece.n_failed;
    values.without_value += std::max<std::int64_t>(piece.n_samples - piece.n, 0);
    if (piece.n == 0) return;
    const stats::Distribution own = values.by_series[series].add_distribution(piece.distribution);
    // Each distribution in a pool slows every search for a rank.
    constexpr std::int64_t few = 100;
    if (piece.n > few) return void(values.all.add_distribution(piece.distribution));
    own.for_each([&](Number value, std::uint64_t count) {
      for (; count > 0; --count) values.all.add(stats::typed_as_input(value, own.has_integer()));
    });
  });
  values.all.seal();
  return values;
}

// Where timeouts or a coarse clock make the percentile the maximum too, the samples at it are slow.
Number limit_of(stats::Pool& series, const stats::Fraction& p) {
  const std::uint64_t rank = p.nearest_rank(series.count());
  const Number percentile = series.at_rank(rank);
  const std::uint64_t below = series.standing(percentile).below;
  const bool is_tied_maximum =
      rank < series.count() && percentile == series.at_rank(series.count());
  return is_tied_maximum && below * 2 > series.count() ? series.at_rank(below) : percentile;
}

}  // namespace

std::int64_t Values::count_above(Limits limits) {
  std::uint64_t above = 0;
  for (std::size_t series = 0; series < std::min(by_series.size(), limits.size()); ++series) {
    stats::Pool& pool = by_series[series];
    if (const std::optional<Number>& limit = limits[series]; limit && pool.count() > 0)
      above += pool.count() - pool.count_at_or_below(*limit);
  }
  return static_cast<std::int64_t>(above);
}

std::int64_t Values::count_with_limit(Limits limits) const {
  std::uint64_t count = 0;
  for (std::size_t series = 0; series < std::min(by_series.size(), limits.size()); ++series)
    count += limits[series] ? by_series[series].count() : 0;
  return static_cast<std::int64_t>(count);
}

std::optional<Number> percentile_without(stats::Pool& whole, const std::vector<stats::Pool*>& parts,
                                         double fraction) {
  std::uint64_t in_parts = 0;
  for (const stats::Pool* const part : parts) in_parts += part->count();
  if (whole.count() <= in_parts) return std::nullopt;
  const std::uint64_t wanted = stats::Fraction(fraction).nearest_rank(whole.count() - in_parts);
  // The least rank in the whole at which the rest has so many values.
  std::uint64_t low = wanted;
  for (std::uint64_t high = wanted + in_parts; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    const Number value = whole.at_rank(middle);
    std::uint64_t of_rest = whole.count_at_or_below(value);
    for (stats::Pool* const part : parts) of_rest -= part->count_at_or_below(value);
    if (of_rest >= wanted) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return whole.at_rank(low);
}

Side::Side(Tables& tables, std::string run, Selection selection)
    : tables_(tables), slicer_(tables, std::move(run), std::move(selection)) {}

void Side::read(SeriesNumbers& numbers, std::span<const double> fractions,
                const std::string& above) {
  const std::optional<Number> fixed =
      above.empty() ? std::nullopt : std::optional(metric().require(above, "--above"));
  values_ = slice_values(slicer_, numbers);
  for (const double fraction : fractions) {
    const stats::Fraction p(fraction);
    Threshold& threshold = thresholds_.emplace_back(Threshold{fraction});
    for (stats::Pool& series : values_.by_series) {
      threshold.limits.emplace_back();
      if (series.count() > 0) threshold.limits.back() = fixed ? *fixed : limit_of(series, p);
    }
    threshold.slow_count = values_.count_above(threshold.limits);
  }
}

Values Side::values_where(const std::string& condition, SeriesNumbers& numbers) {
  Selection narrower = slicer_.selector().selection();
  narrower.add("--where", condition);
  Slicer slicer(tables_, slicer_.run().name(), std::move(narrower));
  return slice_values(slicer, numbers);
}

}  // namespace latdb::explain
