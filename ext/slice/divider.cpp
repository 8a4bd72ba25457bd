#include "ext/slice/divider.hpp"

#include <algorithm>
#include <cmath>

#include "ext/base/error.hpp"
#include "ext/columns/pair_numbering.hpp"

namespace latdb {
namespace {

// `index_of(Number)` gives an amount's group, and `spell(index)` that group's text.
template <typename IndexOf, typename Spell>
Spellings by_index(const Numbers& amounts, std::size_t count, auto row_of, IndexOf index_of,
                   Spell spell) {
  Spellings groups{{Spelling()}, std::vector<std::uint32_t>(count)};
  PairNumbering indexes;
  std::int64_t last_index = 0;
  std::uint32_t code = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!amounts.has(row_of(i))) continue;
    const std::int64_t index = index_of(amounts.at(row_of(i)));
    if (code == 0 || index != last_index) {
      code = 1 + indexes.number_of(last_index = index, 0);
      if (code == groups.distinct.size()) groups.distinct.push_back(spell(index));
    }
    groups.codes[i] = code;
  }
  return groups;
}

}  // namespace

Divider::Divider(RunContents& run, const Grouping& grouping)
    : field_(run, grouping.field,
             grouping.has_ranges() ? RunField::Read::as_number : RunField::Read::as_text) {
  if (!grouping.has_ranges()) return;
  if (field_.is(SampleColumn::ts))
    throw Error("--by takes no ranges of {}; --every makes windows of time", grouping.field);
  ranged_.emplace(run, grouping.field, "--by");
  for (const std::string& edge : grouping.edges) edges_.push_back(ranged_->require(edge));
  if (field_.exists() && std::ranges::adjacent_find(edges_, std::greater_equal()) != edges_.end()) {
    throw Error("--by: the edges of {} must rise, unlike {}", grouping.field,
                join(grouping.edges, ","));
  }
}

std::string Divider::edge_text(Number edge) const {
  const double value = edge.as_real();
  if (!ranged_ || !ranged_->is_time() || value == 0) return number_text(edge);
  const double size = std::abs(value);
  return size < 1e3   ? fmt::format("{:.15g}us", value)
         : size < 1e6 ? fmt::format("{:.15g}ms", value / 1e3)
                      : fmt::format("{:.15g}s", value / 1e6);
}

Spelling Divider::range_text(std::optional<Number> from, std::optional<Number> below) const {
  return {Spelling::range, fmt::format("{},{})", from ? '[' + edge_text(*from) : "(-inf",
                                       below ? edge_text(*below) : "inf")};
}

Spellings Divider::by_edges(const Numbers& amounts) const {
  const auto edge_at = [&](std::int64_t index) {
    return index >= 0 && index < std::ssize(edges_)
               ? std::optional(edges_[static_cast<std::size_t>(index)])
               : std::nullopt;
  };
  return by_index(
      amounts, amounts.kinds.size(), std::identity(),
      [&](Number amount) { return std::ranges::upper_bound(edges_, amount) - edges_.begin(); },
      [&](std::int64_t index) { return range_text(edge_at(index - 1), edge_at(index)); });
}

Spellings Divider::by_powers_of_two(const Numbers& amounts, double unit) const {
  constexpr std::int64_t negative = INT64_MIN;
  constexpr std::int64_t zero = INT64_MAX;
  const auto index_of = [&](Number amount) -> std::int64_t {
    const double value = amount.as_real() / unit;
    return value < 0 ? negative : value == 0 ? zero : std::ilogb(value);
  };
  const auto spell = [&](std::int64_t index) {
    if (index == zero) return Spelling{Spelling::range, "[0,0]"};
    if (index == negative) return range_text(std::nullopt, Number());
    const double from = std::ldexp(unit, static_cast<int>(index));
    return range_text(Number::narrowest(from), std::isinf(from * 2)
                                                   ? std::nullopt
                                                   : std::optional(Number::narrowest(from * 2)));
  };
  return by_index(amounts, amounts.kinds.size(), std::identity(), index_of, spell);
}

Spellings Divider::divide(SampleView& view) const {
  if (!ranged_) return spellings_of(field_, view);
  const Numbers amounts = ranged_->amounts(view);
  return edges_.empty() ? by_powers_of_two(amounts, unit_of_powers()) : by_edges(amounts);
}

double Divider::unit_of_powers() const {
  const bool is_time = ranged_ && ranged_->is_time();
  return microseconds_in(is_time ? ranged_->typed_unit().value_or(Unit::ms) : Unit::us);
}

Spellings windows_of(SampleView& view, const Windows& windows) {
  // Samples mostly come in order, so the last window is tried first.
  Windows::Stretch last;
  const auto index_of = [&](Number ts) {
    const std::int64_t time_us = Windows::time_us(ts.as_real());
    if (time_us < last.from_us || time_us >= last.until_us) last = windows.at(time_us);
    return last.start_us;
  };
  const auto spell = [&](std::int64_t start_us) {
    return Spelling{Spelling::text, windows.start_text(start_us)};
  };
  return by_index(
      view.samples[SampleColumn::ts], view.rows.size(), [&](std::size_t i) { return view.rows[i]; },
      index_of, spell);
}

}  // namespace latdb
