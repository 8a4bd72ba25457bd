// decade_counts() and decade_bound(): the buckets of latency_histogram. The counts are JSON so that
// a stored view can turn them into rows with SQLite's own json_each().
#include "ext/functions/families.hpp"
#include "ext/functions/pooling.hpp"
#include "ext/stats/histograms/decade_scale.hpp"

namespace latdb::ext {
namespace {

using stats::DecadeScale;

DecadeScale read_decade_scale(const Arguments& arguments) {
  if (arguments.size() < 2) return DecadeScale();
  const std::int64_t steps = arguments.integer(1, 1, DecadeScale::allowed_steps.back());
  if (!DecadeScale::allows(steps)) arguments.reject(1, "1, 2, 5, 10, 20, 40, 80, 160, 400 or 800");
  return DecadeScale(static_cast<int>(steps));
}

class DecadeCountsAggregate final : public Aggregate {
 public:
  void step(const Arguments& arguments) override {
    const DecadeScale scale = read_decade_scale(arguments);
    if (scale_ && scale_->steps() != scale.steps()) arguments.reject_change(1);
    scale_ = scale;
    add_to_pool(pool_, arguments.datum(0));
  }

  Result finish() override {
    if (!scale_ || pool_.count() == 0) return {};
    std::string json;
    for (const auto& [bucket, count] : scale_->count(pool_)) {
      json += json.empty() ? "{\"" : ",\"";
      json += std::to_string(bucket) + "\":" + std::to_string(count);
    }
    return Text{json + '}'};
  }

 private:
  std::optional<DecadeScale> scale_;
  stats::Pool pool_;
};

Result decade_bound(const Arguments& arguments) {
  constexpr std::int64_t decades = 315;  // From 10^-6 to past the largest real.
  const DecadeScale scale = read_decade_scale(arguments);
  if (arguments.is_null(0)) return {};
  return scale.bound(arguments.integer(0, 0, decades * scale.steps() + 1));
}

}  // namespace

Family decade_functions() {
  static constexpr Function functions[] = {
      aggregate<DecadeCountsAggregate>("decade_counts(x [, steps])"),
      scalar("decade_bound(i [, steps])", decade_bound),
  };
  return functions;
}

}  // namespace latdb::ext
