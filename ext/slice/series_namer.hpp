#pragma once

#include "ext/slice/selector.hpp"

namespace latdb {

// A group as a series, so that the views can take it for one.
struct SeriesName {
  auto operator<=>(const SeriesName&) const = default;

  std::string name;  // Empty unless it is among the fields.
  std::optional<std::int64_t> seq_len;
  StringMap labels;  // With each other field of --by that the group has.
};

// Adds a label, whose key gets the prefix "by_" while it is taken.
void add_label(StringMap& labels, std::string key, std::string value);
// Adds the label window_start for a sample that is in a window. Titles show it, so it is in `zone`.
void add_window_label(StringMap& labels, const Spelling& start, const TimeZone& zone);

class SeriesNamer {
 public:
  // Runs may keep a field in different places, and it is then a label in all.
  explicit SeriesNamer(std::span<const Selector* const> selectors);

  // Whether groups have names, to which budgets can apply.
  bool keeps_names() const;
  // `values` start with one for each grouping.
  SeriesName name(std::span<const Spelling> values) const;

 private:
  std::vector<Grouping> groupings_;
  std::vector<RunField::Place> places_;
};

}  // namespace latdb
