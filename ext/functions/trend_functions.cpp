// lasting_steps() and step_pct(): where a history moved to a new level.
#include <deque>
#include <vector>

#include "ext/functions/families.hpp"
#include "ext/stats/blob.hpp"
#include "ext/stats/gate/steps.hpp"

namespace latdb::ext {
namespace {

class LastingSteps final : public WindowAggregate {
 public:
  void step(const Arguments& arguments) override {
    const std::optional<Number> least =
        arguments.size() > 1 ? arguments.number(1) : Number::real(5);
    if (!least || least->as_real() < 0) arguments.reject(1, "a percentage that is not negative");
    if (least_pct_ && *least_pct_ != least->as_real()) arguments.reject_change(1);
    least_pct_ = least->as_real();
    const std::optional<Number> value = arguments.number(0);
    if (value && value->as_real() < 0) arguments.reject(0, "a number that is not negative");
    rows_.push_back(value);
    blob_.clear();
  }

  void inverse(const Arguments&) override {
    rows_.pop_front();
    blob_.clear();
  }

  Result current() override {
    if (blob_.empty() && !rows_.empty()) blob_ = encode();
    return Blob{blob_};
  }

  Result finish() override { return current(); }

 private:
  std::string encode() const {
    std::vector<double> history;
    std::vector<std::size_t> row_numbers;
    std::size_t row_number = 0;
    for (const std::optional<Number>& value : rows_) {
      ++row_number;
      if (!value) continue;
      history.push_back(value->as_real());
      row_numbers.push_back(row_number);
    }
    stats::BlobWriter writer(stats::BlobKind::steps);
    const std::vector<stats::Step> steps = stats::find_steps(history, least_pct_.value_or(0) / 100);
    writer.varint(steps.size());
    for (const stats::Step& step : steps) {
      writer.varint(row_numbers[step.index]);
      writer.real(step.before);
      writer.real(step.after);
    }
    return std::move(writer).finish();
  }

  std::optional<double> least_pct_;
  std::deque<std::optional<Number>> rows_;
  std::string blob_;
};

Result step_pct(const Arguments& arguments) {
  const auto row = static_cast<std::uint64_t>(arguments.integer(1, 1, stats::max_count));
  const auto blob = arguments.blob(0);
  if (!blob) return {};
  stats::BlobReader reader(*blob, stats::BlobKind::steps);
  for (std::uint64_t left = reader.varint(); left > 0; --left) {
    const std::uint64_t at = reader.varint();
    const double before = reader.real();
    const double after = reader.real();
    if (at == row) return real_result(stats::Step{0, before, after}.percent());
  }
  return {};
}

}  // namespace

Family trend_functions() {
  static constexpr Function functions[] = {
      aggregate<LastingSteps>("lasting_steps(x [, least_pct])"),
      scalar("step_pct(steps, row)", step_pct),
  };
  return functions;
}

}  // namespace latdb::ext
