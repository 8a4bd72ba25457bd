// distribution() with its readers, and sample_order().
#include "ext/functions/families.hpp"
#include "ext/functions/pooling.hpp"
#include "ext/stats/sample_order.hpp"

namespace latdb::ext {
namespace {

using stats::Distribution;

class DistributionAggregate final : public Aggregate {
 public:
  void step(const Arguments& arguments) override { add_to_pool(pool_, arguments.datum(0)); }
  Result finish() override { return Blob{pool_.encode()}; }

 private:
  stats::Pool pool_;
};

class SampleOrderAggregate final : public Aggregate {
 public:
  void step(const Arguments& arguments) override {
    if (const auto value = arguments.number(0)) values_.push(*value);
  }
  Result finish() override { return Blob{stats::encode_sample_order(values_)}; }

 private:
  stats::ValueList values_;
};

Result dist_count(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? count_result(Distribution(*blob).count()) : Result();
}

Result dist_min(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? Distribution(*blob).min() : Result();
}

Result dist_max(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? Distribution(*blob).max() : Result();
}

Result dist_mean(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  return blob ? real_result(Distribution(*blob).moments().mean()) : Result();
}

Result dist_scale(const Arguments& arguments) {
  const auto power = static_cast<int>(arguments.integer(1, -308, 308));
  const auto blob = arguments.blob(0);
  return blob ? Blob{Distribution(*blob).scaled(power)} : Result();
}

}  // namespace

Family distribution_functions() {
  static constexpr Function functions[] = {
      aggregate<DistributionAggregate>("distribution(x)"),
      aggregate<SampleOrderAggregate>("sample_order(x)"),
      scalar("dist_count(d)", dist_count),
      scalar("dist_min(d)", dist_min),
      scalar("dist_max(d)", dist_max),
      scalar("dist_mean(d)", dist_mean),
      scalar("dist_scale(d, k)", dist_scale),
  };
  return functions;
}

}  // namespace latdb::ext
