// The standard deviation and the variance, as aggregates and as window functions.
#include "ext/functions/families.hpp"
#include "ext/stats/distribution.hpp"

namespace latdb::ext {
namespace {

enum class Spread { deviation, variance };

class SpreadAggregate final : public WindowAggregate {
 public:
  SpreadAggregate(Spread spread, stats::Divisor divisor) : spread_(spread), divisor_(divisor) {}

  void step(const Arguments& arguments) override {
    const Datum datum = arguments.datum(0);
    if (datum.kind == Datum::Kind::number) moments_.add(datum.number);
    if (datum.kind == Datum::Kind::blob) moments_.add(stats::Distribution(datum.blob).moments());
  }

  void inverse(const Arguments& arguments) override {
    const Datum datum = arguments.datum(0);
    if (datum.kind == Datum::Kind::number) moments_.remove(datum.number);
    if (datum.kind == Datum::Kind::blob) moments_.remove(stats::Distribution(datum.blob).moments());
  }

  Result current() override { return finish(); }

  Result finish() override {
    if (moments_.count() < (divisor_ == stats::Divisor::sample ? 2U : 1U)) return {};
    return real_result(spread_ == Spread::deviation ? moments_.deviation(divisor_)
                                                    : moments_.variance(divisor_));
  }

 private:
  Spread spread_;
  stats::Divisor divisor_;
  stats::Moments moments_;
};

}  // namespace

Family deviation_functions() {
  using enum Spread;
  using enum stats::Divisor;
  static constexpr Function functions[] = {
      aggregate<SpreadAggregate, deviation, sample>("stddev(x)"),
      aggregate<SpreadAggregate, deviation, sample>("stddev_samp(x)"),
      aggregate<SpreadAggregate, deviation, population>("stddev_pop(x)"),
      aggregate<SpreadAggregate, variance, sample>("variance(x)"),
      aggregate<SpreadAggregate, variance, sample>("var_samp(x)"),
      aggregate<SpreadAggregate, variance, population>("var_pop(x)"),
  };
  return functions;
}

}  // namespace latdb::ext
