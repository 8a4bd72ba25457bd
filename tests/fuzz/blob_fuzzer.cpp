// The input is a blob without its checksum, which is added here so that damage reaches the
// decoders.

#include <stdexcept>

#include "ext/stats/gate/change.hpp"
#include "ext/stats/histograms/art_text.hpp"
#include "ext/stats/histograms/linear_histogram.hpp"
#include "ext/stats/histograms/log_histogram.hpp"
#include "ext/stats/pool.hpp"
#include "ext/stats/sample_order.hpp"
#include "ext/stats/summary.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace latdb::stats {
namespace {

void use_moments(const Moments& moments) {
  moments.sum();
  moments.mean();
  moments.deviation(Divisor::population);
}

void use_distribution(std::string_view blob) {
  const Distribution distribution(blob);
  use_moments(distribution.moments());
  distribution.count_at_or_below(distribution.max());
  Pool pool;
  pool.add_distribution(blob);
  linear_percentile(pool, Fraction(0.5));
  pool.add_distribution(blob);
  pool.add(Number::real(1.5));
  nearest_percentile(pool, Fraction(0.99));
  pool.standing(distribution.min());
  pool.tick();
  pool.encode();
  distribution.scaled(-3);
  LogHistogram log{LogLayout{}};
  LinearHistogram linear(1, 100);
  for (Histogram* histogram : std::initializer_list<Histogram*>{&log, &linear}) {
    if (histogram->accepts(distribution.min()) && histogram->accepts(distribution.max())) {
      histogram->add(distribution);
    }
  }
}

void use_histogram(std::string_view blob) {
  const std::unique_ptr<Histogram> histogram = Histogram::decode(blob);
  use_moments(histogram->moments());
  histogram->min();
  histogram->max();
  for (const Histogram::Bin& bin : histogram->bins()) {
    expect(!(histogram->upper(bin.bucket) < histogram->lower(bin.bucket)), "bounds are in order");
  }
  if (const auto* log = dynamic_cast<const LogHistogram*>(histogram.get())) {
    log->nearest_percentile(Fraction(0.99));
    log->floor_percentile(0.5);
  } else if (const auto* linear = dynamic_cast<const LinearHistogram*>(histogram.get())) {
    art_summary(*linear, "name", 0.99);
    art_memory(linear, "name");
    art_cumulative(*linear);
  }
  histogram->merge(*Histogram::decode(blob));
  histogram->encode();
}

void use_evidence(std::string_view blob) {
  const Evidence evidence = Evidence::decode(blob);
  for (const Evidence::Quantile& quantile : evidence.quantiles) {
    if (!(quantile.p > 0 && quantile.p < 1)) continue;
    for (const Metric::Kind kind : {Metric::Kind::time, Metric::Kind::count, Metric::Kind::rate}) {
      const Metric metric = Metric::of(kind);
      Change::judge(evidence, evidence, {quantile.p, Budget::default_for(quantile.p), metric})
          .encode();
      Change::judge(std::nullopt, evidence, {quantile.p, {Budget::Kind::limit, 10}, metric})
          .encode();
    }
  }
}

}  // namespace
}  // namespace latdb::stats

void fuzz(std::string_view input) {
  using namespace latdb::stats;
  std::string checked(input);
  append_checksum(checked);
  // With no spare capacity, a read past the end is a read past the allocation.
  const std::vector<char> exact(checked.begin(), checked.end());
  const std::string_view blob(exact.data(), exact.size());
  try {
    switch (blob_kind(blob).value_or(BlobKind::distribution)) {
      case BlobKind::distribution:
        return use_distribution(blob);
      case BlobKind::sample_order: {
        const SampleOrder order(blob);
        order.periods(order.count() / 3);
        return;
      }
      case BlobKind::summary:
        Summary::decode(blob).encode();
        return;
      case BlobKind::log_histogram:
      case BlobKind::linear_histogram:
        return use_histogram(blob);
      case BlobKind::evidence:
        return use_evidence(blob);
      case BlobKind::change:
        Change::decode(blob).encode();
        return;
      default:  // The rest are plain sequences of BlobReader's primitives.
        return;
    }
  } catch (const std::runtime_error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
}
