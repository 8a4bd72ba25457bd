#include "ext/stats/gate/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {
namespace {

// The greatest decimal of which two ticks are multiples. A tick of 0 is finer than any.
double shared_tick(double one, double other) {
  if (one == other || one == 0 || other == 0) return std::min(one, other);
  Decimal fine = Decimal::shortest(one);
  Decimal coarse = Decimal::shortest(other);
  if (fine.exponent > coarse.exponent) std::swap(fine, coarse);
  const std::uint64_t digits = magnitude(fine.digits);
  std::uint64_t rest = magnitude(coarse.digits);
  for (; coarse.exponent > fine.exponent; --coarse.exponent) {
    rest = low_word(Uint128{rest} * 10 % digits);
  }
  fine.digits = static_cast<std::int64_t>(std::gcd(digits, rest));
  return fine.to_number().value_or(Number()).as_real();
}

// Values that are all zero fit any clock.
double tick_of_both(double tick, bool is_zero, double other_tick, bool other_is_zero) {
  if (is_zero || other_is_zero) return is_zero ? other_tick : tick;
  return shared_tick(tick, other_tick);
}

void add_times(Evidence& evidence, Pool& values) {
  values.seal();
  const std::uint64_t n = values.count();
  const double min = values.at_rank(1).as_real();
  const double max = values.at_rank(n).as_real();
  const bool is_first = evidence.n == 0;
  evidence.tick = tick_of_both(evidence.tick, evidence.min == 0 && evidence.max == 0, values.tick(),
                               min == 0 && max == 0);
  evidence.min = is_first ? min : std::min(evidence.min, min);
  evidence.max = is_first ? max : std::max(evidence.max, max);
  const double median = values.at_rank(n - n / 2).as_real();
  evidence.least_median = is_first ? median : std::min(evidence.least_median, median);
  evidence.most_median = is_first ? median : std::max(evidence.most_median, median);
  evidence.fewest_n = is_first ? n : std::min(evidence.fewest_n, n);
  evidence.n = add_counts(evidence.n, n);
}

Evidence::Quantile quantile_evidence(std::span<Execution* const> executions, const Fraction& p,
                                     double alpha) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  Evidence::Quantile quantile{p.value(), {}, unbounded, -unbounded};
  for (Execution* const execution : executions) {
    Pool& values = execution->values;
    const Number value = nearest_percentile(values, p);
    quantile.by_execution.push_back(value.as_real());
    if (executions.size() > Evidence::most_judged_by_samples) continue;
    const double stretch = correlation_stretch(execution->pieces, value, p.value(), alpha);
    const auto [low, high] = quantile_ranks(values.count(), p, alpha, stretch);
    const auto value_at = [&](std::optional<std::uint64_t> rank, double if_unbounded) {
      return rank ? values.at_rank(*rank).as_real() : if_unbounded;
    };
    quantile.low = std::min(quantile.low, value_at(low, -unbounded));
    quantile.high = std::max(quantile.high, value_at(high, unbounded));
    quantile.stretch = std::max(quantile.stretch, stretch);
  }
  std::sort(quantile.by_execution.begin(), quantile.by_execution.end());
  return quantile;
}

void add_rounds(Evidence& evidence, std::vector<Execution*> timed,
                std::span<const Fraction> fractions) {
  if (timed.empty() || timed.front()->race.empty()) return;
  std::ranges::sort(timed, {}, &Execution::round);
  const auto do_not_fit = [](const Execution* one, const Execution* next) {
    return one->race != next->race || one->looks != next->looks || one->round == next->round;
  };
  if (std::ranges::adjacent_find(timed, do_not_fit) != timed.end()) return;
  evidence.race = timed.front()->race;
  evidence.looks = timed.front()->looks;
  for (Execution* const execution : timed) {
    Pool& values = execution->values;
    Round& round = evidence.rounds.emplace_back(
        Round{execution->round, values.count(), {}, Tail::of(values), execution->is_duet});
    for (const Fraction& p : fractions) {
      round.quantiles.push_back(nearest_percentile(values, p).as_real());
    }
  }
}

void write_reals(BlobWriter& writer, std::span<const double> values) {
  writer.varint(values.size());
  for (const double value : values) writer.real(value);
}

double read_finite(BlobReader& reader) {
  const double value = reader.real();
  reader.require(std::isfinite(value));
  return value;
}

std::vector<double> read_reals(BlobReader& reader) {
  std::vector<double> values(reader.varint(reader.remaining() / sizeof(double)));
  for (double& value : values) value = read_finite(reader);
  return values;
}

void read_rounds(BlobReader& reader, Evidence& evidence) {
  evidence.race = reader.bytes();
  evidence.looks = reader.varint(most_looks);
  evidence.rounds.resize(reader.varint(reader.remaining() / sizeof(double)));
  reader.require(evidence.looks > 0);
  for (Round& round : evidence.rounds) {
    round = {reader.varint(max_count),
             reader.varint(max_count),
             read_reals(reader),
             {read_finite(reader), reader.varint(max_count), read_reals(reader)}};
    reader.require(round.n > 0 && round.quantiles.size() == evidence.quantiles.size());
  }
  if (reader.remaining() == 0) return;
  for (Round& round : evidence.rounds) round.is_duet = reader.varint(1) == 1;
}

void write_rounds(BlobWriter& writer, const Evidence& evidence) {
  writer.bytes(evidence.race);
  writer.varint(evidence.looks);
  writer.varint(evidence.rounds.size());
  for (const Round& round : evidence.rounds) {
    writer.varint(round.number);
    writer.varint(round.n);
    write_reals(writer, round.quantiles);
    writer.real(round.tail.median);
    writer.varint(round.tail.count);
    write_reals(writer, round.tail.times);
  }
  if (std::ranges::none_of(evidence.rounds, &Round::is_duet)) return;
  for (const Round& round : evidence.rounds) writer.varint(round.is_duet ? 1 : 0);
}

}  // namespace

Evidence Evidence::of(std::span<Execution> executions, std::span<const Fraction> fractions,
                      double alpha) {
  Evidence evidence;
  evidence.alpha = alpha;
  std::vector<Execution*> timed;
  for (Execution& execution : executions) {
    const std::uint64_t n_samples =
        std::max({execution.n_samples, execution.n_failed, execution.values.count()});
    if (n_samples == 0) continue;
    evidence.n_samples = add_counts(evidence.n_samples, n_samples);
    evidence.n_failed += execution.n_failed;
    evidence.failed_shares.push_back(static_cast<double>(execution.n_failed) /
                                     static_cast<double>(n_samples));
    if (execution.values.count() == 0) continue;
    add_times(evidence, execution.values);
    timed.push_back(&execution);
  }
  std::sort(evidence.failed_shares.begin(), evidence.failed_shares.end());
  evidence.quantiles.reserve(fractions.size());
  for (const Fraction& p : fractions) {
    evidence.quantiles.push_back(quantile_evidence(timed, p, alpha));
  }
  add_rounds(evidence, std::move(timed), fractions);
  return evidence;
}

Evidence Evidence::decode(std::string_view blob) {
  BlobReader reader(blob, BlobKind::evidence);
  Evidence evidence;
  for (double* const real : {&evidence.alpha, &evidence.min, &evidence.max, &evidence.least_median,
                             &evidence.most_median, &evidence.tick}) {
    *real = read_finite(reader);
  }
  reader.require(evidence.alpha > 1e-17 && evidence.alpha <= 0.5 && evidence.tick >= 0);
  evidence.n_samples = reader.varint(max_count);
  evidence.n_failed = reader.varint(evidence.n_samples);
  evidence.n = reader.varint(evidence.n_samples);
  evidence.fewest_n = reader.varint(evidence.n);
  evidence.failed_shares = read_reals(reader);
  evidence.quantiles.resize(reader.varint(reader.remaining() / (4 * sizeof(double))));
  for (Quantile& quantile : evidence.quantiles) {
    quantile = {reader.real(), read_reals(reader), reader.real(), reader.real(), reader.real()};
    const std::vector<double>& values = quantile.by_execution;
    reader.require(values.empty() == (evidence.fewest_n == 0) && quantile.stretch >= 1 &&
                   std::is_sorted(values.begin(), values.end()));
  }
  if (reader.remaining() > 0) read_rounds(reader, evidence);
  reader.require_end();
  return evidence;
}

std::string Evidence::encode() const {
  BlobWriter writer(BlobKind::evidence);
  for (const double real : {alpha, min, max, least_median, most_median, tick}) writer.real(real);
  for (const std::uint64_t count : {n_samples, n_failed, n, fewest_n}) writer.varint(count);
  write_reals(writer, failed_shares);
  writer.varint(quantiles.size());
  for (const Quantile& quantile : quantiles) {
    writer.real(quantile.p);
    write_reals(writer, quantile.by_execution);
    for (const double real : {quantile.low, quantile.high, quantile.stretch}) writer.real(real);
  }
  if (!race.empty()) write_rounds(writer, *this);
  return std::move(writer).finish();
}

const Evidence::Quantile* Evidence::find(double p) const {
  for (const Quantile& quantile : quantiles) {
    if (quantile.p == p) return &quantile;
  }
  return nullptr;
}

double common_tick(const Evidence& base, const Evidence& head, const Metric& metric) {
  if (!metric.is_time()) return 0;
  const double tick = tick_of_both(base.tick, base.min == 0 && base.max == 0, head.tick,
                                   head.min == 0 && head.max == 0);
  if (tick == 0 || !base.is_constant() || !head.is_constant()) return tick;
  // Any two numbers have a common divisor. 100 and 150 suggest a clock of 10, not of 50.
  Decimal power = Decimal::shortest(tick);
  for (; power.digits % 10 == 0; power.digits /= 10) ++power.exponent;
  power.digits = 1;
  return power.to_number().value_or(Number()).as_real();
}

}  // namespace latdb::stats
