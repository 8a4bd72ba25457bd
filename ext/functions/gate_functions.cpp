// Confidence intervals for a percentile, and for its change between two sides.
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

#include "ext/functions/families.hpp"
#include "ext/functions/gate_arguments.hpp"
#include "ext/functions/pooling.hpp"
#include "ext/stats/gate/change.hpp"
#include "ext/stats/gate/paired.hpp"

namespace latdb::ext {
namespace {

using stats::Change;
using stats::Evidence;

constexpr std::string_view stat_wanted = "a fraction between 0 and 1 or a name such as 'p99'";

double alpha_argument(const Arguments& arguments, int index) {
  if (index >= arguments.size()) return 0.05;
  const double confidence = arguments.fraction(index);
  if (confidence < 0.5 || confidence == 1) arguments.reject(index, "at least 0.5 and below 1");
  return 1 - confidence;
}

double stat_argument(const Arguments& arguments, int index) {
  const std::optional<double> p = arguments.is_text(index)
                                      ? stats::parse_stat(arguments.text(index))
                                      : arguments.fraction(index);
  if (!p || *p == 0 || *p == 1) arguments.reject(index, stat_wanted);
  return *p;
}

class PercentileBound final : public Aggregate {
 public:
  explicit PercentileBound(bool is_high) : is_high_(is_high) {}

  void step(const Arguments& arguments) override {
    const double p = arguments.fraction(1);
    const double alpha = alpha_argument(arguments, 2);
    if (!p_) {
      p_.emplace(p);
      alpha_ = alpha;
    }
    if (p != p_->value()) arguments.reject_change(1);
    if (alpha != alpha_) arguments.reject_change(2);
    add_to_pool(pool_, arguments.datum(0));
  }

  Result finish() override {
    if (!p_ || pool_.count() == 0) return {};
    const stats::RankInterval ranks = stats::quantile_ranks(pool_.count(), *p_, alpha_);
    const std::optional<std::uint64_t> rank = is_high_ ? ranks.high : ranks.low;
    return rank ? pool_.at_rank(*rank) : Result();
  }

 private:
  bool is_high_;
  std::optional<stats::Fraction> p_;
  double alpha_ = 0;
  stats::Pool pool_;
};

class EvidenceAggregate final : public Aggregate {
 public:
  void step(const Arguments& arguments) override {
    enum Parameter : std::uint8_t { x, source, p, confidence, order, n_samples, n_failed, race };
    if (fractions_.empty()) {
      read_fractions(arguments, p);
      alpha_ = alpha_argument(arguments, confidence);
    }
    if (arguments.text(p) != fractions_text_) arguments.reject_change(p);
    if (alpha_argument(arguments, confidence) != alpha_) arguments.reject_change(confidence);

    stats::Execution& execution =
        execution_of(arguments.is_null(source) ? "" : arguments.text(source));
    const Datum datum = arguments.datum(x);
    if (datum.kind == Datum::Kind::blob && arguments.size() > order) {
      stats::Piece piece{execution.values.add_distribution(datum.blob), {}};
      if (const auto blob = arguments.blob(order)) piece.order.emplace(*blob);
      if (piece.order && piece.order->count() != piece.values.count()) {
        arguments.reject(order, "the sample order of the values in x");
      }
      execution.pieces.push_back(piece);
    } else {
      add_to_pool(execution.values, datum);
    }
    const auto add_count = [&](std::uint64_t& total, int index) {
      if (!arguments.has(index)) return;
      const std::int64_t count = arguments.integer(index, 0, stats::max_count);
      total = stats::add_counts(total, static_cast<std::uint64_t>(count));
    };
    add_count(execution.n_samples, n_samples);
    add_count(execution.n_failed, n_failed);
    if (arguments.has(race)) read_round(execution, arguments, race);
  }

  Result finish() override {
    if (executions_.empty()) return {};
    return Blob{Evidence::of(executions_, fractions_, alpha_).encode()};
  }

 private:
  // The race, the round, the looks and whether it is a duet, which are at `index` and after it.
  static void read_round(stats::Execution& execution, const Arguments& arguments, int index) {
    if (arguments.size() == index + 1) throw std::invalid_argument("a race needs a round");
    const auto count = [&](int at, std::uint64_t most) -> std::uint64_t {
      if (at >= arguments.size()) return 1;
      return static_cast<std::uint64_t>(arguments.integer(at, 1, static_cast<std::int64_t>(most)));
    };
    execution.race = arguments.text(index);
    execution.round = count(index + 1, stats::max_count);
    execution.looks = count(index + 2, stats::most_looks);
    execution.is_duet = arguments.has(index + 3) && arguments.integer(index + 3, 0, 1) == 1;
  }

  // One percentile, or several between commas.
  void read_fractions(const Arguments& arguments, int index) {
    if (!arguments.is_text(index)) fractions_.emplace_back(stat_argument(arguments, index));
    fractions_text_ = arguments.text(index);
    if (!fractions_.empty()) return;
    for (std::size_t start = 0; start <= fractions_text_.size();) {
      const std::size_t end = std::min(fractions_text_.find(',', start), fractions_text_.size());
      const auto p =
          stats::parse_stat(std::string_view(fractions_text_).substr(start, end - start));
      if (!p) arguments.reject(index, std::string(stat_wanted) + ", or several between commas");
      fractions_.emplace_back(*p);
      start = end + 1;
    }
  }

  stats::Execution& execution_of(std::string_view source) {
    auto place = places_.find(source);
    if (place == places_.end()) {
      place = places_.emplace(source, executions_.size()).first;
      executions_.emplace_back();
    }
    return executions_[place->second];
  }

  std::string fractions_text_;
  std::vector<stats::Fraction> fractions_;
  double alpha_ = 0;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::vector<stats::Execution> executions_;
};

// For a percentile. `succeeded` is where the rules keep that argument.
stats::Rules rules_in(const Arguments& arguments, double p, stats::Pool& succeeded) {
  enum Parameter : std::uint8_t {
    budget = 3,
    kind,
    noise_pct,
    has_failure_budget,
    successes,
    scatter
  };
  stats::Rules rules{p, {}, metric_argument(arguments, kind)};
  rules.budget = budget_argument(arguments, budget, p, rules.metric);
  if (const auto noise = arguments.has(noise_pct) ? arguments.number(noise_pct) : std::nullopt) {
    if (noise->as_real() < 0) arguments.reject(noise_pct, "a percentage that is not negative");
    rules.noise_pct = noise->as_real();
  }
  rules.has_failure_budget =
      arguments.has(has_failure_budget) && arguments.integer(has_failure_budget, 0, 1) == 1;
  if (arguments.size() > successes) rules.succeeded = &succeeded;
  if (arguments.has(successes)) add_to_pool(succeeded, arguments.datum(successes));
  if (const auto ratio = arguments.has(scatter) ? arguments.number(scatter) : std::nullopt)
    rules.scatter = std::max(1.0, ratio->as_real());
  return rules;
}

Result percentile_change(const Arguments& arguments) {
  const std::string_view stat = arguments.is_text(2) ? arguments.text(2) : "";
  const bool is_percentile = stat != stats::slow_name && stat != stats::failed_name;
  stats::Pool succeeded;
  const stats::Rules rules =
      rules_in(arguments, is_percentile ? stat_argument(arguments, 2) : 0.99, succeeded);
  if (!is_percentile && rules.budget.kind != stats::Budget::Kind::percent) {
    arguments.reject(3, "in percent for 'slow' and 'failed'");
  }
  const auto side = [&](int index) -> std::optional<Evidence> {
    const auto blob = arguments.blob(index);
    if (!blob) return std::nullopt;
    Evidence evidence = Evidence::decode(*blob);
    if (is_percentile && evidence.find(rules.p) == nullptr)
      arguments.reject(2, "one of those given to evidence()");
    return evidence;
  };
  const std::optional<Evidence> base = side(0);
  const std::optional<Evidence> head = side(1);
  if (!base && !head) return {};
  if (base && head && base->alpha != head->alpha) {
    throw std::invalid_argument("base and head must have the same confidence");
  }
  if (is_percentile) return Blob{Change::judge(base, head, rules).encode()};
  if (stat == stats::failed_name)
    return Blob{Change::of_failures(base, head, rules.budget.amount).encode()};
  const std::optional<Change> slow = base && head && rules.metric.is_time()
                                         ? stats::judge_slow_counts(*base, *head, rules.budget)
                                         : std::nullopt;
  return slow ? Blob{slow->encode()} : Result();
}

Result change_value(const Arguments& arguments) {
  const auto blob = arguments.blob(0);
  if (!blob) return {};
  const Change change = Change::decode(*blob);
  const auto real = [](double value) {
    return std::isfinite(value) ? real_result(value) : Result();
  };
  const auto time = [](double value) {
    return std::isfinite(value) ? Number::narrowest(value) : Result();
  };
  const auto text = [](std::string_view value) {
    return value.empty() ? Result() : Text{std::string(value)};
  };
  const auto method = static_cast<std::size_t>(change.method);
  constexpr std::string_view methods[] = {"",      "order_statistics", "prediction",
                                          "welch", "hodges_lehmann",   "faster_halves",
                                          "exact", "pair_differences"};
  constexpr std::string_view units[] = {"",        "samples", "sources", "sources",
                                        "sources", "sources", "exact",   "sources"};
  constexpr std::string_view proofs[] = {"", "worse", "better"};

  const std::string_view key = arguments.text(1);
  if (key == "verdict") return text(stats::verdict_name(change.verdict));
  if (key == "delta_pct") return real(change.delta_pct);
  if (key == "low_pct") return real(change.low_pct);
  if (key == "high_pct") return real(change.high_pct);
  if (key == "base") return time(change.base.value);
  if (key == "head") return time(change.head.value);
  if (key == "n_base") return count_result(change.base.n);
  if (key == "n_head") return count_result(change.head.n);
  if (key == "sources_base") return count_result(change.base.executions);
  if (key == "sources_head") return count_result(change.head.executions);
  if (key == "evidence") return text(units[method]);
  if (key == "method") return text(methods[method]);
  if (key == "over_budget") return count_result(change.is_over_budget ? 1 : 0);
  if (key == "note") return text(change.note);
  if (key == "rounds") return change.rounds > 0 ? count_result(change.rounds) : Result();
  if (key == "proven") return text(proofs[static_cast<std::size_t>(change.proven)]);
  arguments.reject(1,
                   "'verdict', 'delta_pct', 'low_pct', 'high_pct', 'base', 'head', 'n_base', "
                   "'n_head', 'sources_base', 'sources_head', 'evidence', 'method', 'over_budget', "
                   "'note', 'rounds' or 'proven'");
}

}  // namespace

Family gate_functions() {
  static constexpr Function functions[] = {
      aggregate<PercentileBound, false>("percentile_low(x, p [, confidence])"),
      aggregate<PercentileBound, true>("percentile_high(x, p [, confidence])"),
      aggregate<EvidenceAggregate>("evidence(x, source, p [, confidence [, order [, n_samples [, "
                                   "n_failed [, race, round [, looks [, duet]]]]]]])"),
      scalar("percentile_change(base, head, p [, budget [, kind [, noise_pct [, has_failure_budget "
             "[, succeeded [, scatter]]]]]])",
             percentile_change),
      scalar("change_value(c, key)", change_value),
  };
  return functions;
}

}  // namespace latdb::ext
