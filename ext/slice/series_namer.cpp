#include "ext/slice/series_namer.hpp"

#include <algorithm>

#include "ext/columns/json_leaves.hpp"
#include "ext/values/timestamp.hpp"

namespace latdb {

using Place = RunField::Place;

void add_label(StringMap& labels, std::string key, std::string value) {
  while (labels.contains(key)) key.insert(0, "by_");
  labels.emplace(std::move(key), std::move(value));
}

void add_window_label(StringMap& labels, const Spelling& start, const TimeZone& zone) {
  if (start.kind != Spelling::missing)
    add_label(labels, "window_start", timestamp_in_zone(start.written, zone));
}

SeriesNamer::SeriesNamer(std::span<const Selector* const> selectors)
    : groupings_(selectors.front()->selection().groupings()),
      places_(groupings_.size(), Place::nowhere) {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    for (const Selector* selector : selectors) {
      const Place place = selector->dividers()[i].field().place;
      if (place == Place::nowhere) continue;
      places_[i] =
          groupings_[i].has_ranges() || (places_[i] != Place::nowhere && places_[i] != place)
              ? Place::member
              : place;
    }
  }
}

bool SeriesNamer::keeps_names() const { return std::ranges::count(places_, Place::name) > 0; }

SeriesName SeriesNamer::name(std::span<const Spelling> values) const {
  SeriesName series;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (places_[i] == Place::labels) series.labels = flat_members(values[i].written);
  }
  for (std::size_t i = 0; i < places_.size(); ++i) {
    if (values[i].kind == Spelling::missing || places_[i] == Place::labels) continue;
    if (places_[i] == Place::name) {
      series.name = values[i].written;
    } else if (places_[i] == Place::seq_len) {
      series.seq_len = parse_integer(values[i].written);
    } else {
      add_label(series.labels, groupings_[i].field, values[i].written);
    }
  }
  return series;
}

}  // namespace latdb
