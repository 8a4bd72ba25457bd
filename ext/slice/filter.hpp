#pragma once

#include <atomic>
#include <memory>

#include "ext/slice/measure.hpp"
#include "ext/slice/selection.hpp"

namespace latdb {

// The value of a condition on `ts`: a date, in `zone` unless it has one; seconds, as `ts` holds
// them; or, after a minus, a time before `end`, or without one before the run's last sample.
double moment_of(RunContents& run, const Condition& condition, const TimeZone& zone,
                 std::optional<double> end);

// A condition, made ready for one run.
class Filter {
 public:
  // Throws if the value does not suit the field. `zone` and `end` are as for moment_of().
  Filter(RunContents& run, Condition condition, const TimeZone& zone, std::optional<double> end);

  const Measure& measure() const { return measure_; }
  const Condition& condition() const { return condition_; }
  const std::optional<Number>& bound() const { return bound_; }
  // Whether it keeps an amount that stands so to its bound.
  bool accepts(std::weak_ordering order) const;
  bool reads(const std::string& name) const {
    return bound_ ? measure_.reads(name) : name == measure_.field().extra;
  }
  // Whether it is a limit in time, which leaves out every sample without a ts.
  bool needs_ts() const;
  // False if the block's range of ts shows that it holds no match.
  bool may_match(const StoredBlock& block) const;
  // Removes the rows that do not match.
  void apply(SampleView& view) const;
  // Whether that has removed any yet.
  bool has_left_out() const { return *has_left_out_; }
  // As apply(), but unnoticed by that.
  void remove_rows(SampleView& view) const;

 private:
  Condition condition_;
  Measure measure_;
  std::optional<Number> bound_;  // Unless cells are compared as text.
  bool keeps_missing_ = false;
  std::unique_ptr<std::atomic<bool>> has_left_out_ = std::make_unique<std::atomic<bool>>();
};

}  // namespace latdb
