// Covariance, correlation and the least-squares line, as aggregates and as window functions.
#include "ext/functions/families.hpp"
#include "ext/stats/paired_moments.hpp"

namespace latdb::ext {
namespace {

using stats::PairedMoments;

class PairAggregate final : public WindowAggregate {
 public:
  using Statistic = std::optional<double> (PairedMoments::*)() const;

  explicit PairAggregate(Statistic statistic) : statistic_(statistic) {}

  void step(const Arguments& arguments) override { apply(&PairedMoments::add, arguments); }
  void inverse(const Arguments& arguments) override { apply(&PairedMoments::remove, arguments); }
  Result current() override { return finish(); }

  Result finish() override {
    const std::optional<double> value = (moments_.*statistic_)();
    return value ? real_result(*value) : Result();
  }

 private:
  void apply(void (PairedMoments::*change)(Number, Number), const Arguments& arguments) {
    const std::optional<Number> y = arguments.number(0);
    const std::optional<Number> x = arguments.number(1);
    if (y && x) (moments_.*change)(*y, *x);
  }

  Statistic statistic_;
  PairedMoments moments_;
};

}  // namespace

Family regression_functions() {
  static constexpr Function functions[] = {
      aggregate<PairAggregate, &PairedMoments::correlation>("corr(y, x)"),
      aggregate<PairAggregate, &PairedMoments::population_covariance>("covar_pop(y, x)"),
      aggregate<PairAggregate, &PairedMoments::sample_covariance>("covar_samp(y, x)"),
      aggregate<PairAggregate, &PairedMoments::slope>("regr_slope(y, x)"),
      aggregate<PairAggregate, &PairedMoments::intercept>("regr_intercept(y, x)"),
      aggregate<PairAggregate, &PairedMoments::explained_share>("regr_r2(y, x)"),
  };
  return functions;
}

}  // namespace latdb::ext
