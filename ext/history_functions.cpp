// The functions behind the alerts of latency_trend: a suite's level in each run, and a series
// against its history.
#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "ext/families.hpp"
#include "ext/stats/blob.hpp"
#include "ext/stats/gate/history.hpp"
#include "ext/stats/gate/shift.hpp"

namespace latdb::ext {
namespace {

// 0 if it is NULL, absent or not positive.
double positive_argument(const Arguments& arguments, int index) {
  const auto value = index < arguments.size() ? arguments.number(index) : std::nullopt;
  return value ? std::max(value->as_real(), 0.0) : 0;
}

class UsualLevel final : public WindowAggregate {
 public:
  void step(const Arguments& arguments) override {
    rows_.push_back(positive_argument(arguments, 0));
    level_.reset();
  }

  void inverse(const Arguments&) override {
    rows_.pop_front();
    level_.reset();
  }

  Result current() override {
    if (level_) return *level_;
    std::vector<double> latest;
    for (auto row = rows_.rbegin(); row != rows_.rend() && latest.size() < stats::longest_history;
         ++row) {
      if (*row > 0) latest.push_back(*row);
    }
    return level_.emplace(
        latest.empty() ? Result() : real_result(stats::median_ratio(stats::in_order(latest))));
  }

  Result finish() override { return current(); }

 private:
  std::deque<double> rows_;
  std::optional<Result> level_;
};

class SuiteMiddle final : public Aggregate {
 public:
  void step(const Arguments& arguments) override {
    if (const double ratio = positive_argument(arguments, 0); ratio > 0) ratios_.push_back(ratio);
  }

  Result finish() override {
    if (ratios_.size() < 2) return {};
    stats::BlobWriter writer(stats::BlobKind::suite);
    for (const double ratio : stats::middle_values(std::move(ratios_))) writer.real(ratio);
    return Blob{std::move(writer).finish()};
  }

 private:
  std::vector<double> ratios_;
};

Result suite_level(const Arguments& arguments) {
  const double own = positive_argument(arguments, 1);
  const auto blob = arguments.blob(0);
  if (!blob) return {};
  stats::BlobReader reader(*blob, stats::BlobKind::suite);
  std::vector<double> middle;
  while (middle.size() < 2 || reader.remaining() > 0) {
    middle.push_back(reader.real());
    reader.require(middle.back() > 0 && std::isfinite(middle.back()));
  }
  return real_result(own > 0 ? stats::median_without(std::move(middle), own)
                             : stats::median_ratio(middle));
}

class HistoryWindow final : public WindowAggregate {
 public:
  void step(const Arguments& arguments) override {
    if (arguments.size() > 1 && arguments.text(1) != budget_text_) {
      budget_text_ = arguments.text(1);
      budget_ = stats::Budget::parse(budget_text_);
    }
    if (!budget_) arguments.reject(1, "such as '10%', '+5ms' or '250ms'");
    const std::optional<Number> time = arguments.number(0);
    if (time && time->as_real() < 0) arguments.reject(0, "a number that is not negative");
    rows_.emplace_back();
    if (!time) return;
    rows_.back() = {time->as_real(), positive_argument(arguments, 2),
                    positive_argument(arguments, 3)};
  }

  void inverse(const Arguments&) override { rows_.pop_front(); }

  Result current() override {
    if (rows_.empty() || !rows_.back() || !budget_) return {};
    std::vector<stats::HistoryRun> runs;
    std::vector<std::uint64_t> rows_back;
    for (std::size_t back = 0; back < rows_.size() && runs.size() < stats::longest_history;
         ++back) {
      if (const auto& run = rows_[rows_.size() - 1 - back]) {
        runs.push_back(*run);
        rows_back.push_back(back + 1);
      }
    }
    std::ranges::reverse(runs);
    const std::optional<stats::HistoryCheck> check = stats::check_history(runs, *budget_);
    if (!check) return {};
    stats::BlobWriter writer(stats::BlobKind::history);
    writer.real(check->level);
    writer.real(check->limit);
    writer.varint(check->runs_over == 0 ? 0 : rows_back[check->runs_over - 1]);
    writer.varint(check->is_by_suite ? 1 : 0);
    return Blob{std::move(writer).finish()};
  }

  Result finish() override { return current(); }

 private:
  std::string budget_text_ = "5%";
  std::optional<stats::Budget> budget_ = stats::Budget::default_for(0.5);
  std::deque<std::optional<stats::HistoryRun>> rows_;
};

Result history_value(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  if (!blob) return {};
  stats::BlobReader reader(*blob, stats::BlobKind::history);
  const double level = reader.real();
  const double limit = reader.real();
  const std::uint64_t rows_over = reader.varint(stats::max_count);
  const std::uint64_t by_suite = reader.varint(1);
  reader.require_end();

  const std::string_view key = arguments.text(1);
  if (key == "level") return std::isfinite(level) ? real_result(level) : Result();
  if (key == "limit") return std::isfinite(limit) ? real_result(limit) : Result();
  if (key == "alert") return count_result(rows_over > 0 ? 1 : 0);
  if (key == "by_suite") return count_result(by_suite);
  if (key == "rows_over") return rows_over > 0 ? count_result(rows_over) : Result();
  arguments.reject(1, "'level', 'limit', 'alert', 'by_suite' or 'rows_over'");
}

}  // namespace

Family history_functions() {
  static constexpr Function functions[] = {
      aggregate<UsualLevel>("usual_level(x)"),
      aggregate<SuiteMiddle>("suite_middle(ratio)"),
      scalar("suite_level(middle [, own])", suite_level),
      aggregate<HistoryWindow>("history_check(x [, budget [, others [, suite]]])"),
      scalar("history_value(h, key)", history_value),
  };
  return functions;
}

}  // namespace latdb::ext
