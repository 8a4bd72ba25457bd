#include "ext/stats/gate/metric.hpp"

#include <algorithm>

namespace latdb::stats {
namespace {

// In the order of Metric::Kind. A size goes by the name of its unit.
constexpr std::array<std::string_view, 4> kind_names{"time", "count", "rate", "number"};
// In the order of Metric::Better.
constexpr std::array<std::string_view, 2> direction_suffixes{":lower", ":higher"};

}  // namespace

std::optional<double> parse_size_unit(std::string_view name) {
  const auto lower = [](char letter) { return letter | 0x20; };
  for (const SizeUnit& unit : size_units) {
    if (std::ranges::equal(name, unit.name, {}, lower, lower)) return unit.bytes;
  }
  return std::nullopt;
}

std::optional<Metric::Better> take_direction(std::string_view& text) {
  for (std::size_t i = 0; i < direction_suffixes.size(); ++i) {
    if (!text.ends_with(direction_suffixes[i])) continue;
    text.remove_suffix(direction_suffixes[i].size());
    return static_cast<Metric::Better>(i);
  }
  return std::nullopt;
}

Metric Metric::of(Kind kind, double unit_bytes) {
  const Better better = kind == Kind::rate     ? Better::higher
                        : kind == Kind::number ? Better::unknown
                                               : Better::lower;
  return {kind, better, unit_bytes};
}

std::optional<Metric> Metric::parse(std::string_view text) {
  const std::optional<Better> stated = take_direction(text);
  const auto* const name = std::ranges::find(kind_names, text);
  const std::optional<double> bytes = name == kind_names.end() ? parse_size_unit(text) : 1;
  if (!bytes) return std::nullopt;
  Metric metric = of(static_cast<Kind>(name - kind_names.begin()), *bytes);
  metric.better = stated.value_or(metric.better);
  return metric;
}

std::string Metric::text() const {
  std::string text(kind == Kind::size
                       ? std::ranges::find(size_units, unit_bytes, &SizeUnit::bytes)->name
                       : kind_names[static_cast<std::size_t>(kind)]);
  if (better != of(kind).better) text += direction_suffixes.at(static_cast<std::size_t>(better));
  return text;
}

}  // namespace latdb::stats
