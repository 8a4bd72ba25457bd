#include "src/page/page_order.hpp"

#include "ext/slice/distant_runs.hpp"

namespace latdb {
namespace {

// Takes a series' values in order, and holds one stretch of them at a time.
class Timeline {
 public:
  Timeline(std::uint64_t count, std::uint64_t stretches)
      : count_(count), stretches_(std::min(count, stretches)) {}

  void add(double value) {
    stretch_.push_back(value);
    if (++seen_ < (medians_.size() + 1) * count_ / stretches_) return;
    const auto middle = stretch_.begin() + (std::ssize(stretch_) - 1) / 2;
    std::nth_element(stretch_.begin(), middle, stretch_.end());
    add_stretch({*middle, *std::max_element(middle, stretch_.end())});
    stretch_.clear();
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t stretches() const { return stretches_; }
  void add_stretch(const DistantRuns::TimelineStretch& stretch) {
    medians_.emplace_back(Number::narrowest(stretch.median));
    maxima_.emplace_back(Number::narrowest(stretch.max));
  }

  JsonText to_json() const {
    return JsonText::object(
        {{"median", medians_}, {"max", count_ > stretches_ ? JsonText(maxima_) : JsonText()}});
  }

 private:
  std::uint64_t count_;
  std::uint64_t stretches_;
  std::uint64_t seen_ = 0;
  std::vector<double> stretch_;
  JsonItems medians_;
  JsonItems maxima_;
};

using Timelines = std::map<std::size_t, Timeline>;  // By series.

std::uint64_t values_in(const PageSeries& series, std::size_t side) {
  const std::optional<Row>& report = series.reports[side];
  return report ? static_cast<std::uint64_t>((*report)["n"].integer()) : 0;
}

// Whole series need not be fetched. But each takes a query, which pays only for large ones.
bool is_worth_asking(const Timelines& timelines) {
  constexpr std::uint64_t values_per_query = 20'000;
  std::uint64_t values = 0;
  for (const auto& [place, timeline] : timelines) values += timeline.count();
  return values > timelines.size() * values_per_query;
}

void ask_cluster(RunContents& run, std::span<const PageSeries> series, Timelines& timelines) {
  std::map<std::string, std::vector<const RunContents::Part*>> parts;
  for (const RunContents::Part& part : run.parts())
    parts[series_key({part.name, part.seq_len, part.labels})].push_back(&part);
  std::erase_if(timelines, [&](const auto& entry) {
    return std::ranges::any_of(parts.at(series_key(series[entry.first].key)),
                               &RunContents::Part::is_unordered);
  });
  for (auto& [place, timeline] : timelines) {
    std::vector<std::int64_t> ids;
    for (const RunContents::Part* part : parts.at(series_key(series[place].key)))
      ids.push_back(part->id);
    for (const auto& stretch : run.distant()->timeline(ids, timeline.stretches()))
      timeline.add_stretch(stretch);
  }
}

}  // namespace

std::vector<JsonItems> page_orders(const PageSubject& subject, std::span<const PageSeries> series,
                                   SeriesPass& pass, const PageClock& clock,
                                   std::size_t stretches) {
  const std::size_t sides = subject.sides.size();
  std::vector<Timelines> by_side(sides);
  for (std::size_t place = 0; place < series.size(); ++place) {
    bool is_wanted = false;
    for (std::size_t side = 0; side < sides; ++side)
      is_wanted |= values_in(series[place], side) > 0 && !clock.shows(place, side);
    for (std::size_t side = 0; side < sides && is_wanted; ++side) {
      if (const std::uint64_t count = values_in(series[place], side))
        by_side[side].try_emplace(place, count, stretches);
    }
  }
  std::vector<JsonItems> orders(series.size(), JsonItems(sides));
  for (std::size_t side = 0; side < sides; ++side) {
    Timelines& timelines = by_side[side];
    if (pass.run(side).distant() != nullptr && subject.sides[side].selection.is_empty() &&
        is_worth_asking(timelines)) {
      ask_cluster(pass.run(side), series, timelines);
    } else if (!timelines.empty()) {
      pass.read_values(side, [&](std::size_t place, const SlicePiece& piece) {
        if (piece.is_unordered) timelines.erase(place);
        const auto found = timelines.find(place);
        if (found == timelines.end()) return;
        for (const double value : piece.values) found->second.add(value);
      });
    }
    for (const auto& [place, timeline] : timelines) orders[place][side] = timeline.to_json();
  }
  return orders;
}

}  // namespace latdb
