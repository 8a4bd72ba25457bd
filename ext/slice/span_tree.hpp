#pragma once

#include "ext/slice/sample_view.hpp"
#include "ext/slice/span_links.hpp"

namespace latdb {

// From one time up to another, in nanoseconds.
using Stretch = std::pair<std::int64_t, std::int64_t>;

// The spans of a run with their children. docs/traces.md has the rules.
class SpanTree {
 public:
  // Made when it is first asked for.
  static const SpanTree& of(RunContents& run);
  explicit SpanTree(RunContents& run);

  const Span& operator[](std::uint32_t span) const { return spans_[span]; }
  // The span that a sample is, if any.
  std::optional<std::uint32_t> find(const RunContents::Part& part, std::int64_t sample_id) const;
  std::span<const std::uint32_t> children(std::uint32_t span) const;
  // How long after its parent a child starts.
  std::int64_t delay_ns(std::uint32_t child) const;
  // Whether its times are known, and nothing shows that a child is missing.
  bool is_whole(std::uint32_t span) const;
  // The time that at least one of the stretches covers. They count from the start of `span`, and
  // are left sorted.
  std::int64_t covered_ns(std::vector<Stretch>& stretches, std::uint32_t span) const;

  // For each of the view's rows, the microseconds in which none of its children ran.
  Numbers self_times(SampleView& view) const;

 private:
  std::uint32_t original(std::uint32_t span) const {
    return spans_[span].original == Span::none ? span : spans_[span].original;
  }

  const RunContents::Part* first_part_;
  std::vector<Span> spans_;
  std::vector<std::uint32_t> children_;     // Those of each span in turn.
  std::vector<std::uint32_t> first_child_;  // For each span a place in those, and then their end.
};

}  // namespace latdb
