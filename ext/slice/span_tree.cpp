#include "ext/slice/span_tree.hpp"

#include <algorithm>
#include <numeric>

namespace latdb {

const SpanTree& SpanTree::of(RunContents& run) {
  if (!run.span_tree) run.span_tree = std::make_shared<const SpanTree>(run);
  return *run.span_tree;
}

SpanTree::SpanTree(RunContents& run)
    : first_part_(run.parts().data()), spans_(linked_spans(run)), first_child_(spans_.size() + 1) {
  const auto is_child = [](const Span& span) {
    return span.parent != Span::none && span.has_times;
  };
  for (const Span& span : spans_) {
    if (is_child(span)) ++first_child_[span.parent];
  }
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  children_.resize(first_child_.back());
  for (std::uint32_t i = 0; i < spans_.size(); ++i) {
    if (is_child(spans_[i])) children_[--first_child_[spans_[i].parent]] = i;
  }
}

std::optional<std::uint32_t> SpanTree::find(const RunContents::Part& part,
                                            std::int64_t sample_id) const {
  const auto place = [](const Span& span) { return std::pair(span.part, span.sample_id); };
  const std::pair wanted(static_cast<std::uint32_t>(&part - first_part_), sample_id);
  const auto found = std::ranges::lower_bound(spans_, wanted, {}, place);
  if (found == spans_.end() || place(*found) != wanted) return std::nullopt;
  return static_cast<std::uint32_t>(found - spans_.begin());
}

std::span<const std::uint32_t> SpanTree::children(std::uint32_t span) const {
  const std::size_t place = original(span);
  return std::span(children_).first(first_child_[place + 1]).subspan(first_child_[place]);
}

std::int64_t SpanTree::delay_ns(std::uint32_t child) const {
  const Span& span = spans_[child];
  return span.is_skewed ? 0 : span.start_ns - spans_[span.parent].start_ns;
}

bool SpanTree::is_whole(std::uint32_t span) const {
  return spans_[span].has_times && !spans_[original(span)].may_lack_children;
}

std::int64_t SpanTree::covered_ns(std::vector<Stretch>& stretches, std::uint32_t span) const {
  // Lengths are exact, but starts are reals. An overlap within their rounding is taken for none.
  const std::int64_t rounding = std::abs(spans_[span].start_ns) >> 52;
  std::ranges::sort(stretches);
  std::int64_t covered = 0;
  std::int64_t reached = 0;
  for (const auto& [from, to] : stretches) {
    if (to <= std::max(from, reached)) continue;
    covered += to - (reached - from > rounding ? reached : from);
    reached = to;
  }
  return covered;
}

Numbers SpanTree::self_times(SampleView& view) const {
  Numbers times;
  times.resize(view.rows.size());
  std::vector<Stretch> stretches;
  bool lacks_some = false;
  for (std::size_t i = 0; i < view.rows.size(); ++i) {
    const std::optional<std::uint32_t> span = find(view.part, view.samples.ids[view.rows[i]]);
    if (!span) continue;
    if (!is_whole(*span)) {
      lacks_some = true;
      continue;
    }
    const std::int64_t length = spans_[*span].length_ns;
    stretches.clear();
    for (const std::uint32_t child : children(*span)) {
      const std::int64_t from = std::min(delay_ns(child), length);
      stretches.emplace_back(std::max<std::int64_t>(from, 0),
                             std::min(from + spans_[child].length_ns, length));
    }
    const std::int64_t self = std::max<std::int64_t>(length - covered_ns(stretches, *span), 0);
    times.set(i, Number::narrowest(static_cast<double>(self) / 1000));
  }
  if (lacks_some)
    view.warnings.insert(
        "some spans have no self_time, since not all their children are known; --where self_time= "
        "selects them");
  return times;
}

}  // namespace latdb
