#include "ext/slice/span_links.hpp"

#include <algorithm>
#include <cmath>

#include "ext/base/error.hpp"
#include "ext/columns/json_leaves.hpp"

namespace latdb {
namespace {

// Bounds the work on a trace whose ids or orphans are out of all proportion.
constexpr std::ptrdiff_t most_spans_compared = 64;

bool nests_by_time(const RunContents::Source& source) { return source.format == "chrome-trace"; }

// What links a span to others. The ids are hashes, and 0 stands for none.
struct SpanIds {
  std::uint64_t trace;  // Or the thread, where spans nest by time.
  std::uint64_t own;
  std::uint64_t parent;
  std::uint32_t span;
};

// What the spans of one part have in common.
struct SpanOrigin {
  std::uint32_t series;
  std::uint32_t service;
  bool is_client;
  bool is_server;
};

const FieldColumn& column_named(const Columns& samples, std::string_view name) {
  static const FieldColumn absent;
  const auto found = samples.fields.find(name);
  return found == samples.fields.end() ? absent : found->second;
}

std::string cell_text(const FieldColumn& column, std::size_t row) {
  return column.has(row) ? leaf_text(column.json(row)) : std::string();
}

// Writers differ in the case of an id and in its leading zeros.
std::uint64_t hash_of_id(const FieldColumn& column, std::size_t row) {
  std::string id = lowered(cell_text(column, row));
  id.erase(0, id.find_first_not_of('0'));
  return id.empty() || id == "null" ? 0 : std::hash<std::string>()(id);
}

// Nothing unless sums of such times fit in 64 bits.
std::optional<std::int64_t> nanoseconds_of(std::optional<Number> time, std::int64_t unit_ns) {
  if (!time || !(std::abs(time->as_real()) * static_cast<double>(unit_ns) < 4e18))
    return std::nullopt;
  const double whole = std::floor(time->as_real());
  return static_cast<std::int64_t>(whole) * unit_ns +
         std::llround((time->as_real() - whole) * static_cast<double>(unit_ns));
}

// A ts is a real, which holds a date to a quarter of a microsecond. That is enough to restore the
// start exactly if the span's clock counts whole microseconds.
std::int64_t restored_start(std::int64_t start_ns, std::int64_t length_ns) {
  const std::int64_t whole = (start_ns + 500) / 1000 * 1000;
  return length_ns % 1000 == 0 && std::abs(whole - start_ns) < 250 ? whole : start_ns;
}

class SpanLinker {
 public:
  explicit SpanLinker(RunContents& run) {
    TextNumbering series;
    TextNumbering services;
    for (const RunContents::Part& part : run.parts()) {
      const auto label = [&](std::string_view key) {
        const auto found = part.labels.find(key);
        return found == part.labels.end() ? std::string() : lowered(found->second);
      };
      origins_.push_back(
          {series.number_of(part.name + '\0' + label("service") + '\0' + label("kind")),
           services.number_of(label("service")), label("kind") == "client",
           label("kind") == "server"});
    }
    for (std::size_t first = 0, end = 0; first < run.parts().size(); first = end) {
      const RunContents::Source& source = *run.parts()[first].source;
      while (end < run.parts().size() && run.parts()[end].source == &source) ++end;
      if (holds_spans(source)) read(run, first, end);
    }
  }

  std::vector<Span> link() && {
    std::ranges::sort(on_threads_, {}, [&](const SpanIds& ids) {
      return std::tuple(ids.trace, at(ids).start_ns, -at(ids).length_ns);
    });
    for_each_trace(on_threads_, [&](Trace thread) { nest(thread); });
    std::ranges::sort(in_traces_, [&](const SpanIds& one, const SpanIds& other) {
      if (one.trace != other.trace) return one.trace < other.trace;
      return std::tuple(identity(one), -at(one).length_ns, one.span) <
             std::tuple(identity(other), -at(other).length_ns, other.span);
    });
    for_each_trace(in_traces_, [&](Trace trace) { follow_ids(trace); });
    doubt_unanswered_calls();
    return std::move(spans_);
  }

 private:
  using Trace = std::span<const SpanIds>;

  Span& at(const SpanIds& ids) { return spans_[ids.span]; }
  const SpanOrigin& origin(const SpanIds& ids) { return origins_[at(ids).part]; }
  // The same for the copies of a span.
  std::tuple<std::uint64_t, std::uint32_t, std::int64_t> identity(const SpanIds& ids) {
    return {ids.own, origin(ids).series, at(ids).start_ns};
  }

  static void for_each_trace(Trace all, const std::function<void(Trace)>& use) {
    for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
      while (end < all.size() && all[end].trace == all[first].trace) ++end;
      use(all.subspan(first, end - first));
    }
  }

  // The run's parts from `first` up to `end`, which are of one source.
  void read(RunContents& run, std::size_t first, std::size_t end) {
    const RunContents::Source& source = *run.parts()[first].source;
    ColumnChoice choice = ColumnChoice::of({SampleColumn::wall_us, SampleColumn::ts});
    const bool is_nested = nests_by_time(source);
    choice.fields = [is_nested](const std::string& name) {
      return is_nested ? is_one_of(name, {"pid", "tid", "start_us", "async"})
                       : is_one_of(name, {"trace_id", "span_id", "parent_id", "follows_from"});
    };
    std::vector<Portion> portions;
    for (std::size_t i = first; i < end; ++i)
      std::ranges::copy(run.portions(run.parts()[i].id), std::back_inserter(portions));
    part_ = static_cast<std::uint32_t>(first);
    run.read(portions, choice, [&](std::int64_t part, const Columns& samples) {
      while (run.parts()[part_].id != part) ++part_;
      for (std::size_t row = 0; row < samples.size(); ++row)
        is_nested ? add_to_thread(samples, row, source.id) : add_to_trace(samples, row);
    });
  }

  // Returns its place.
  std::uint32_t add(const Columns& samples, std::size_t row, std::optional<Number> start_us = {}) {
    if (spans_.size() == Span::none) throw Error("the run has too many spans to link");
    const auto length = nanoseconds_of(samples[SampleColumn::wall_us].find(row), 1000);
    auto start = nanoseconds_of(samples[SampleColumn::ts].find(row), 1'000'000'000);
    start = start ? restored_start(*start, length.value_or(1)) : nanoseconds_of(start_us, 1000);
    spans_.push_back({samples.ids[row], start.value_or(0), length.value_or(0), part_});
    spans_.back().has_times = start && length && *length >= 0;
    return static_cast<std::uint32_t>(spans_.size() - 1);
  }

  void add_to_trace(const Columns& samples, std::size_t row) {
    const auto id = [&](std::string_view name) {
      return hash_of_id(column_named(samples, name), row);
    };
    // The span that one follows from does not wait for it.
    const bool follows = cell_text(column_named(samples, "follows_from"), row) == "true";
    in_traces_.push_back(
        {id("trace_id"), id("span_id"), follows ? 0 : id("parent_id"), add(samples, row)});
    spans_.back().may_lack_children = in_traces_.back().own == 0;
  }

  void add_to_thread(const Columns& samples, std::size_t row, std::int64_t source) {
    const auto cell = [&](std::string_view name) {
      return cell_text(column_named(samples, name), row);
    };
    const std::uint32_t span = add(samples, row, stats::number_from_text(cell("start_us")));
    spans_.back().may_lack_children = cell("async") == "true";
    if (spans_.back().may_lack_children || !spans_.back().has_times) return;
    const std::string thread = fmt::format("{} {} {}", source, cell("pid"), cell("tid"));
    on_threads_.push_back({std::hash<std::string>()(thread), 0, 0, span});
  }

  // Takes the spans by their starts, the longest first.
  void nest(Trace thread) {
    constexpr std::int64_t rounding_ns = 1500;  // Writers round starts and lengths separately.
    std::vector<std::uint32_t> open;
    for (const SpanIds& ids : thread) {
      Span& span = at(ids);
      for (; !open.empty(); open.pop_back()) {
        Span& outer = spans_[open.back()];
        const std::int64_t inside = outer.end_ns() - span.start_ns;
        const std::int64_t outside = span.end_ns() - outer.end_ns();
        const bool is_within = inside > 0 && outside <= std::min(inside, rounding_ns);
        // Of two that cross or coincide, neither can be told to be the other's child.
        const bool coincide = outside == 0 && outer.length_ns == span.length_ns && inside > 0;
        if (coincide || (!is_within && inside > rounding_ns))
          outer.may_lack_children = span.may_lack_children = true;
        if (is_within) break;
      }
      if (!open.empty()) span.parent = open.back();
      open.push_back(ids.span);
    }
  }

  // Takes the spans by their identity, the longest first.
  void follow_ids(Trace trace) {
    std::vector<SpanIds> originals;
    for (const SpanIds& ids : trace) {
      if (ids.own != 0 && !originals.empty() && identity(originals.back()) == identity(ids)) {
        at(ids).original = originals.back().span;
      } else {
        originals.push_back(ids);
      }
    }
    std::vector<SpanIds> orphans;
    for (const SpanIds& ids : originals) {
      Span& span = at(ids);
      const SpanIds* const parent = parent_of(ids, originals);
      if (parent == nullptr) {
        if (ids.parent != 0 && ids.parent != ids.own) orphans.push_back(ids);
        continue;
      }
      span.parent = parent->span;
      at(*parent).may_lack_children |= !span.has_times;
      span.is_skewed = origin(ids).is_server && origin(*parent).is_client &&
                       span.start_ns < at(*parent).start_ns;
    }
    doubt_surroundings(orphans, originals);
  }

  // In Zipkin a client and its server may share an id. The server is then the client's child, and
  // another child is that of the one in its own service.
  const SpanIds* parent_of(const SpanIds& child, Trace trace) {
    const auto bearers = [&](std::uint64_t id) {
      const auto first = std::ranges::lower_bound(trace, id, {}, &SpanIds::own);
      const auto end = std::ranges::upper_bound(trace, id, {}, &SpanIds::own);
      return id == 0 || end - first > most_spans_compared ? Trace() : Trace(first, end);
    };
    const Trace namesakes = bearers(child.own);
    at(child).may_lack_children |= namesakes.empty();
    for (const SpanIds& other : namesakes) {
      if (origin(child).is_server && origin(other).is_client) return &other;
    }
    const auto likelihood = [&](const SpanIds& other) {
      const std::int64_t start = at(child).start_ns;
      return std::tuple(origin(other).service == origin(child).service,
                        start >= at(other).start_ns && start <= at(other).end_ns(),
                        origin(other).is_server);
    };
    const SpanIds* best = nullptr;
    for (const SpanIds& other : child.parent == child.own ? Trace() : bearers(child.parent)) {
      if (best == nullptr || likelihood(other) > likelihood(*best)) best = &other;
    }
    return best;
  }

  // An orphan's missing parent may be the child of any span within which the orphan starts.
  void doubt_surroundings(std::vector<SpanIds>& orphans, Trace trace) {
    if (orphans.empty()) return;
    const auto order = [&](const SpanIds& ids) {
      return std::pair(at(ids).start_ns, -at(ids).length_ns);
    };
    std::ranges::sort(orphans, {}, order);
    for (const SpanIds& ids : trace) {
      Span& span = at(ids);
      const auto first = std::ranges::upper_bound(orphans, order(ids), {}, order);
      for (auto orphan = first; orphan != orphans.end() && !span.may_lack_children; ++orphan) {
        if (at(*orphan).start_ns >= span.end_ns()) break;
        // A sibling says nothing of this span, and nor does another request to its service.
        const bool is_beside =
            orphan->parent == ids.parent ||
            (origin(*orphan).is_server && origin(*orphan).service == origin(ids).service);
        span.may_lack_children = !is_beside || orphan - first == most_spans_compared;
      }
    }
  }

  // Each service exports in its own time, so near the ends of a run a call may lack its other side.
  void doubt_unanswered_calls() {
    constexpr std::int64_t longest_delay_ns = 60'000'000'000;
    std::vector<bool> has_child(spans_.size());
    std::vector<bool> is_answered(origins_.size());  // By series: another service has, at times.
    std::int64_t first = INT64_MAX;
    std::int64_t last = INT64_MIN;
    for (const SpanIds& ids : in_traces_) {
      const Span& span = at(ids);
      if (!span.has_times) continue;
      first = std::min(first, span.start_ns);
      last = std::max(last, span.end_ns());
      if (span.parent == Span::none) continue;
      has_child[span.parent] = true;
      const SpanOrigin& caller = origins_[spans_[span.parent].part];
      if (caller.is_client && caller.service != origin(ids).service)
        is_answered[caller.series] = true;
    }
    for (const SpanIds& ids : in_traces_) {
      Span& span = at(ids);
      if (!is_answered[origin(ids).series] || has_child[ids.span]) continue;
      span.may_lack_children |=
          span.start_ns < first + longest_delay_ns || span.end_ns() > last - longest_delay_ns;
    }
  }

  std::vector<SpanOrigin> origins_;  // For each part.
  std::uint32_t part_ = 0;           // The place of the one being read.
  std::vector<Span> spans_;
  std::vector<SpanIds> in_traces_;
  std::vector<SpanIds> on_threads_;
};

}  // namespace

bool holds_spans(const RunContents::Source& source) {
  const auto are_kept = [&](std::initializer_list<const char*> fields) {
    return std::ranges::all_of(fields, [&](const char* field) {
      const std::string_view uses = source.planned(field, "uses");
      return uses.empty() || contains(uses, "extra");
    });
  };
  // --time-field may have put another field into ts.
  const auto is_dated_by = [&](std::string_view start) {
    return source.planned(start, "uses").starts_with("ts") ||
           std::ranges::none_of(source.plan, [](const auto& entry) {
             return entry.first.ends_with(".uses") && entry.second.starts_with("ts");
           });
  };
  // Release 2 did not mark the spans that are on no thread.
  if (nests_by_time(source)) {
    return source.value_field == "dur" && !source.planned("async", "uses").empty() &&
           is_dated_by("ts") && are_kept({"pid", "tid", "start_us", "async"});
  }
  const char* const start = source.format == "otlp"     ? "start"
                            : source.format == "jaeger" ? "startTime"
                            : source.format == "zipkin" ? "timestamp"
                                                        : nullptr;
  return start != nullptr && source.value_field == "duration" && is_dated_by(start) &&
         are_kept({"trace_id", "span_id", "parent_id"});
}

std::vector<Span> linked_spans(RunContents& run) { return SpanLinker(run).link(); }

}  // namespace latdb
