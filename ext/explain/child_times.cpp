#include "ext/explain/child_times.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ext/base/text.hpp"
#include "ext/secrets/masking.hpp"
#include "ext/slice/span_tree.hpp"

namespace latdb::explain {
namespace {

constexpr std::size_t deepest_path = 16;
constexpr std::size_t most_siblings_shown = 6;

// A span's name without secrets, a statement's literals, or the numbers, hashes and UUIDs in a
// path.
std::string general_name(std::string_view name) {
  const std::string masked = masked_value(name);
  std::string general;
  for (std::size_t start = 0; start < masked.size();) {
    const std::size_t end = std::min(masked.find_first_of("/? ", start + 1), masked.size());
    const std::string_view piece = std::string_view(masked).substr(start, end - start);
    const std::string_view segment = piece.substr(1);
    const bool is_hash =
        segment.size() >= 8 && std::ranges::any_of(segment, is_digit) &&
        segment.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
    general += piece[0] == '/' && (is_digits(segment) || is_hash) ? "/:id" : piece;
    start = end;
  }
  return general;
}

// The spans of one run.
struct Forest {
  explicit Forest(RunContents& contents) : run(&contents), tree(&SpanTree::of(contents)) {
    for (const RunContents::Part& part : run->parts()) names.push_back(general_name(part.name));
  }

  const RunContents::Part& part_of(std::uint32_t span) const {
    return run->parts()[(*tree)[span].part];
  }

  // Its general name, and its service where that is not its parent's.
  std::string title_of(std::uint32_t child) const {
    const auto service = [&](std::uint32_t span) {
      const StringMap& labels = part_of(span).labels;
      const auto found = labels.find("service");
      return found == labels.end() ? std::string_view() : found->second;
    };
    const bool is_remote =
        !service(child).empty() && service(child) != service((*tree)[child].parent);
    const std::string& name = names[(*tree)[child].part];
    return is_remote ? fmt::format("{} ({})", name, masked_value(service(child))) : name;
  }

  const RunContents* run;
  const SpanTree* tree;
  std::vector<std::string> names;  // For each part.
};

// A selected span, at the top of its tree.
struct TopSpan {
  const Forest* forest;
  std::uint32_t span;
  std::uint32_t series;
  bool is_slow;
  // Makes the usual spans of each series count for as many as its slow ones.
  double weight = 1;
};

// One that lies below a top span, or is one. Its times count from the start of that.
struct Descendant {
  std::uint32_t top;
  std::uint32_t span;
  std::int64_t start_ns;
  Stretch within_ancestors;
};

// Weighted sums over the top spans, of which those without the child add nothing.
struct ChildSums {
  void add(double weight, double time_us, double children) {
    time += weight * time_us;
    count += weight * children;
    for (std::size_t power = 0; power < moments.size(); ++power)
      moments[power] += weight * weight * std::pow(time_us, power);
  }

  // Of the mean over all `n` top spans, whose sums are `tops`.
  double variance(const ChildSums& tops, double n) const {
    const double mean = time / n;
    return std::max(moments[2] - 2 * mean * moments[1] + mean * mean * tops.moments[0], 0.0) / n /
           n;
  }

  double time = 0;
  double count = 0;
  std::array<double, 3> moments{};  // The powers of the time, by squared weights.
};
using SumsByKind = std::array<ChildSums, 2>;  // Of usual and of slow spans.

std::map<std::string, std::vector<TopSpan>> tops_by_name(std::span<const SlowSamples> sides,
                                                         std::span<const Forest> forests) {
  std::map<std::string, std::vector<TopSpan>> all;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const SlowSamples& side = sides[i];
    const SpanTree& tree = *forests[i].tree;
    const auto needs = [&](const std::string& name) { return side.metric().reads(name); };
    side.slicer.visit(needs, [&](const Selected& selected, const Columns& samples, BlockPlace) {
      SampleView view{*selected.part, samples, selected.rows};
      std::vector<TopSpan> own;
      side.for_each(selected, view, [&](const SlowSamples::Reading& reading) {
        const auto span = tree.find(view.part, samples.ids[view.rows[reading.place]]);
        if (!span || !tree.is_whole(*span)) return;
        own.push_back(
            {&forests[i], *span, reading.series, sides.size() == 2 ? i == 1 : reading.is_slow});
      });
      return [&all, part = selected.part, own = std::move(own)] {
        std::ranges::copy(own, std::back_inserter(all[part->name]));
      };
    });
  }
  return all;
}

// Of the slow spans of one name together.
struct SlowTotals {
  double time_ns = 0;
  double extra_ns = 0;
};

// Leaves out the series that lack slow or usual spans. The totals are 0 if none has a child.
SlowTotals weigh(std::vector<TopSpan>& tops) {
  std::map<std::uint32_t, std::array<double, 2>> counts;
  for (const TopSpan& top : tops) ++counts[top.series][top.is_slow ? 1 : 0];
  std::erase_if(tops,
                [&](const TopSpan& top) { return std::ranges::min(counts[top.series]) == 0; });
  SlowTotals totals;
  bool has_children = false;
  for (TopSpan& top : tops) {
    if (!top.is_slow) top.weight = counts[top.series][1] / counts[top.series][0];
    const SpanTree& tree = *top.forest->tree;
    const auto length = static_cast<double>(tree[top.span].length_ns);
    totals.time_ns += top.is_slow ? length : 0;
    totals.extra_ns += top.is_slow ? length : -top.weight * length;
    has_children = has_children || !tree.children(top.span).empty();
  }
  return has_children ? totals : SlowTotals();
}

// Goes down from the top spans, each time into the child that has the most extra time.
class Descent {
 public:
  Descent(std::vector<TopSpan> tops, bool compares_runs)
      : tops_(std::move(tops)), compares_runs_(compares_runs) {}

  ChildTimes from(const std::string& name) && {
    std::vector<Descendant> level;
    for (std::uint32_t i = 0; i < tops_.size(); ++i) {
      const TopSpan& top = tops_[i];
      const std::int64_t length = (*top.forest->tree)[top.span].length_ns;
      level.push_back({i, top.span, 0, {0, length}});
      add(whole_, top, length, 1);
      ++numbers_[top.is_slow ? 1 : 0];
    }
    const ChildTime all = row_of({masked_value(name)}, whole_);
    result_ = {numbers_[1], all.extra_us()};
    descend(std::move(level), all);
    return std::move(result_);
  }

 private:
  using Growth = ChildTime::Growth;
  struct Kind {
    SumsByKind sums{};
    std::vector<Descendant> spans{};
  };

  static void add(SumsByKind& sums, const TopSpan& top, std::int64_t time_ns, std::size_t count) {
    sums[top.is_slow ? 1 : 0].add(top.weight, static_cast<double>(time_ns) / 1000,
                                  static_cast<double>(count));
  }

  ChildTime row_of(std::vector<std::string> path, const SumsByKind& sums) const {
    const auto n = static_cast<double>(numbers_[1]);
    return {std::move(path),
            false,
            {sums[0].time / n, sums[0].count / n},
            {sums[1].time / n, sums[1].count / n}};
  }

  // The children of a level by their titles. Adds the level's own time to `self`.
  std::map<std::string, Kind> children_of(std::span<const Descendant> level,
                                          SumsByKind& self) const {
    std::map<std::string, Kind> kinds;
    for (std::size_t next = 0; next < level.size();) {
      const TopSpan& top = tops_[level[next].top];
      const SpanTree& tree = *top.forest->tree;
      std::map<Kind*, std::vector<Stretch>> by_kind;
      std::vector<Stretch> of_parents;
      std::vector<Stretch> of_children;
      bool is_whole = true;
      for (; next < level.size() && &tops_[level[next].top] == &top; ++next) {
        const Descendant& parent = level[next];
        const auto [first, last] = of_parents.emplace_back(parent.within_ancestors);
        is_whole = is_whole && tree.is_whole(parent.span);
        for (const std::uint32_t child : tree.children(parent.span)) {
          const std::int64_t start = parent.start_ns + tree.delay_ns(child);
          if (start > last || start + tree[child].length_ns < first) continue;
          const Stretch stretch{std::max(start, first),
                                std::min(start + tree[child].length_ns, last)};
          Kind& kind = kinds[top.forest->title_of(child)];
          kind.spans.push_back({parent.top, child, start, stretch});
          by_kind[&kind].push_back(of_children.emplace_back(stretch));
        }
      }
      for (auto& [kind, stretches] : by_kind)
        add(kind->sums, top, tree.covered_ns(stretches, top.span), stretches.size());
      const std::int64_t own =
          tree.covered_ns(of_parents, top.span) - tree.covered_ns(of_children, top.span);
      if (is_whole) add(self, top, std::max<std::int64_t>(own, 0), 0);
    }
    return kinds;
  }

  // Time that several of the spans share counts once.
  SumsByKind sums_of(std::vector<Descendant> spans) const {
    std::ranges::sort(spans, {}, &Descendant::top);
    SumsByKind sums{};
    for (std::size_t next = 0; next < spans.size();) {
      const TopSpan& top = tops_[spans[next].top];
      std::vector<Stretch> stretches;
      for (; next < spans.size() && &tops_[spans[next].top] == &top; ++next)
        stretches.push_back(spans[next].within_ancestors);
      add(sums, top, top.forest->tree->covered_ns(stretches, top.span), stretches.size());
    }
    return sums;
  }

  // Within a run, slow spans differ from the others by definition. Two runs may differ by chance.
  bool has_grown(const ChildTime& row, const SumsByKind& sums) const {
    if (!compares_runs_) return row.extra_us() * 3 >= result_.extra_us;
    constexpr double least_standard_errors = 3.5;
    const auto n = static_cast<double>(numbers_[1]);
    const double error = std::sqrt(sums[0].variance(whole_[0], n) + sums[1].variance(whole_[1], n));
    return std::ranges::min(numbers_) >= 5 && row.extra_us() > least_standard_errors * error &&
           row.extra_us() * 20 >= whole_[0].time / n;
  }

  // It is the number if, at the usual time for each, the added spans make up half of the extra
  // time.
  static Growth growth_of(const ChildTime& row) {
    const double added = row.slow.count - row.usual.count;
    if (added <= 0 || added * row.usual.time_us * 2 < row.extra_us() * row.usual.count)
      return Growth::time;
    return added >= 1.5 && added * 2 >= row.usual.count ? Growth::repetition : Growth::number;
  }

  // Adds the rows below `parent`. Returns whether one of them accounts for its extra time.
  bool descend(std::vector<Descendant> level, const ChildTime& parent) {
    Kind self;
    std::map<std::string, Kind> kinds = children_of(std::exchange(level, {}), self.sums);
    if (kinds.empty()) return false;
    std::vector<std::pair<ChildTime, Kind*>> rows;
    const auto add_row = [&](std::string title, Kind& kind) {
      rows.emplace_back(row_of(parent.path, kind.sums), &kind);
      rows.back().first.path.push_back(std::move(title));
      rows.back().first.is_self = &kind == &self;
    };
    for (auto& [title, kind] : kinds) add_row(title, kind);
    add_row("self_time", self);
    std::ranges::stable_sort(rows, std::greater(),
                             [](const auto& row) { return row.first.extra_us(); });

    const bool is_top = parent.path.size() == 1;
    const auto is_large = [&](const ChildTime& row) {
      return is_top || row.extra_us() * 20 >= parent.extra_us();
    };
    std::vector<Descendant> others;
    bool is_explained = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto& [row, kind] = rows[i];
      if (!is_large(row) || (i >= most_siblings_shown && !row.is_self)) {
        others.insert(others.end(), kind->spans.begin(), kind->spans.end());
        continue;
      }
      const std::size_t place = result_.rows.size();
      result_.rows.push_back(row);
      if (is_explained || !has_grown(row, kind->sums) ||
          (!is_top && row.extra_us() * 2 < parent.extra_us()))
        continue;
      is_explained = true;
      // What lies below a repeated span is repeated with it.
      const Growth growth = growth_of(row);
      if (growth == Growth::repetition || row.path.size() == deepest_path ||
          !descend(std::move(kind->spans), row))
        result_.rows[place].growth = growth;
    }
    if (others.empty()) return is_explained;
    ChildTime rest = row_of(parent.path, sums_of(std::move(others)));
    rest.path.emplace_back("(other children)");
    if (is_large(rest)) result_.rows.push_back(std::move(rest));
    return is_explained;
  }

  std::vector<TopSpan> tops_;
  bool compares_runs_;
  std::array<std::int64_t, 2> numbers_{};  // Of usual and of slow top spans.
  SumsByKind whole_{};
  ChildTimes result_;
};

}  // namespace

ChildTimes child_times(std::span<const SlowSamples> sides) {
  for (const SlowSamples& side : sides) {
    if (std::ranges::none_of(side.slicer.run().sources(), holds_spans)) return {};
  }
  std::vector<Forest> forests;
  forests.reserve(sides.size());
  for (const SlowSamples& side : sides) forests.emplace_back(side.slicer.run());
  auto by_name = tops_by_name(sides, forests);
  std::map<std::string, SlowTotals> totals;
  double most_extra = 0;
  for (auto& [name, tops] : by_name)
    most_extra = std::max(most_extra, (totals[name] = weigh(tops)).extra_ns);
  if (most_extra == 0) return {};
  // A span shares its extra time with those around it, and the outermost says most.
  const std::string name =
      std::ranges::max_element(totals, {}, [&](const auto& each) {
        return each.second.extra_ns >= 0.8 * most_extra ? each.second.time_ns : 0;
      })->first;
  return Descent(std::move(by_name[name]), sides.size() == 2).from(name);
}

}  // namespace latdb::explain
