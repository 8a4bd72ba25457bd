// percentile() and its relatives, as aggregates and as window functions.
#include <optional>

#include "ext/functions/families.hpp"
#include "ext/stats/numbers/fraction.hpp"
#include "ext/stats/pool.hpp"
#include "ext/stats/rank_tree.hpp"

namespace latdb::ext {
namespace {

// The values of a group or of a window frame. SQLite does not say which, so they are only gathered
// at first. They move to a tree when a row leaves, or arrives after a frame's result was asked for.
class FrameValues {
 public:
  void add(const Datum& datum) {
    if (datum.kind == Datum::Kind::number) {
      integer_rows_ += datum.number.is_integer() ? 1 : 0;
      return is_window_ ? tree().add(datum.number, 1) : pool_.add(datum.number);
    }
    if (datum.kind == Datum::Kind::blob) add_distribution(datum.blob);
  }

  void remove(const Datum& datum) {
    is_window_ = true;
    if (datum.kind == Datum::Kind::number) {
      integer_rows_ -= datum.number.is_integer() ? 1 : 0;
      tree().remove(datum.number, 1);
    } else if (datum.kind == Datum::Kind::blob) {
      const stats::Distribution distribution(datum.blob);
      integer_rows_ -= distribution.has_integer() ? 1 : 0;
      distribution.for_each(
          [&](Number value, std::uint64_t count) { tree().remove(value, count); });
    }
  }

  // Also sorts what was gathered, since the same frame may be asked for again and again.
  void expect_more_frames() {
    is_window_ = true;
    if (!tree_) pool_.seal();
  }

  std::uint64_t count() const { return tree_ ? tree_->count() : pool_.count(); }
  Number at_rank(std::uint64_t rank) {
    if (!tree_) return pool_.at_rank(rank);
    return stats::typed_as_input(tree_->at_rank(rank), integer_rows_ > 0);
  }

 private:
  void add_distribution(std::string_view blob) {
    const stats::Distribution distribution =
        is_window_ ? stats::Distribution(blob) : pool_.add_distribution(blob);
    integer_rows_ += distribution.has_integer() ? 1 : 0;
    if (!is_window_) return;
    distribution.for_each([&](Number value, std::uint64_t count) { tree().add(value, count); });
  }

  stats::RankTree& tree() {
    if (tree_) return *tree_;
    stats::RankTree& tree = tree_.emplace();
    pool_.for_each([&](Number value, std::uint64_t count) { tree.add(value, count); });
    pool_ = {};
    return tree;
  }

  stats::Pool pool_;
  std::optional<stats::RankTree> tree_;
  std::int64_t integer_rows_ = 0;
  bool is_window_ = false;
};

enum class PercentileMethod { nearest, linear };

PercentileMethod read_percentile_method(const Arguments& arguments, int index) {
  const std::string_view name = arguments.is_text(index) ? arguments.text(index) : "";
  if (name == "nearest") return PercentileMethod::nearest;
  if (name == "linear") return PercentileMethod::linear;
  arguments.reject(index, "'nearest' or 'linear'");
}

class PercentileAggregate final : public WindowAggregate {
 public:
  explicit PercentileAggregate(PercentileMethod method) : method_(method) {}

  void step(const Arguments& arguments) override {
    const double p = arguments.size() > 1 ? arguments.fraction(1) : 0.5;
    const auto method = arguments.size() > 2 ? read_percentile_method(arguments, 2) : method_;
    if (!p_) {
      p_.emplace(p);
      method_ = method;
    }
    if (p != p_->value()) arguments.reject_change(1);
    if (method != method_) arguments.reject_change(2);
    values_.add(arguments.datum(0));
  }

  void inverse(const Arguments& arguments) override { values_.remove(arguments.datum(0)); }

  Result current() override {
    values_.expect_more_frames();
    return finish();
  }

  Result finish() override {
    if (!p_ || values_.count() == 0) return {};
    return method_ == PercentileMethod::nearest ? stats::nearest_percentile(values_, *p_)
                                                : stats::linear_percentile(values_, *p_);
  }

 private:
  PercentileMethod method_;
  std::optional<stats::Fraction> p_;
  FrameValues values_;
};

// The bound is the same in every row, so two counts are all it takes.
class PercentileRankAggregate final : public WindowAggregate {
 public:
  void step(const Arguments& arguments) override {
    const std::optional<Number> bound = arguments.number(1);
    if (has_rows_ && bound != bound_) arguments.reject_change(1);
    bound_ = bound;
    has_rows_ = true;
    const Share row = share_of(arguments.datum(0));
    share_ = {share_.within + row.within, stats::add_counts(share_.count, row.count)};
  }

  void inverse(const Arguments& arguments) override {
    const Share row = share_of(arguments.datum(0));
    share_ = {share_.within - row.within, share_.count - row.count};
  }

  Result current() override { return finish(); }

  Result finish() override {
    if (!bound_ || share_.count == 0) return {};
    return real_result(static_cast<double>(share_.within) / static_cast<double>(share_.count));
  }

 private:
  struct Share {
    std::uint64_t within = 0;
    std::uint64_t count = 0;
  };

  Share share_of(const Datum& datum) const {
    const Number bound = bound_.value_or(Number());
    if (datum.kind == Datum::Kind::null) return {};
    if (datum.kind == Datum::Kind::number) return {datum.number <= bound ? 1U : 0U, 1};
    const stats::Distribution distribution(datum.blob);
    return {distribution.count_at_or_below(bound), distribution.count()};
  }

  std::optional<Number> bound_;
  bool has_rows_ = false;
  Share share_;
};

}  // namespace

Family percentile_functions() {
  using enum PercentileMethod;
  static constexpr Function functions[] = {
      aggregate<PercentileAggregate, nearest>("percentile(x, p [, method])"),
      aggregate<PercentileAggregate, nearest>("quantile(x, p [, method])"),
      aggregate<PercentileAggregate, nearest>("percentile_disc(x, p)"),
      aggregate<PercentileAggregate, linear>("percentile_cont(x, p)"),
      aggregate<PercentileAggregate, linear>("median(x)"),
      aggregate<PercentileRankAggregate>("percentile_rank(x, v)"),
  };
  return functions;
}

}  // namespace latdb::ext
