#include "ext/slice/grouped_values.hpp"

namespace latdb {
namespace {

bool are_all_small_integers(const Numbers& numbers) {
  std::uint8_t other_kinds = 0;
  for (const Numbers::Kind kind : numbers.kinds) other_kinds |= kind ^ Numbers::integer;
  std::uint64_t used_bits = 0;
  for (const std::int64_t bits : numbers.bits) used_bits |= static_cast<std::uint64_t>(bits);
  return !numbers.empty() && other_kinds == 0 && used_bits <= UINT32_MAX;
}

}  // namespace

GroupedValues::GroupedValues(const Numbers& numbers, std::span<const std::uint32_t> places,
                             std::span<const std::uint32_t> ends) {
  groups.reserve(ends.size());
  if (are_all_small_integers(numbers)) {
    small.resize(places.size());
    const std::span bits(numbers.bits);
    std::uint32_t* out = small.data();
    for (const std::uint32_t place : places) *out++ = static_cast<std::uint32_t>(bits[place]);
    for (const std::uint32_t end : ends) groups.push_back({end, true});
    return;
  }
  keys.resize(places.size());
  std::size_t count = 0;
  std::size_t i = 0;
  for (const std::uint32_t end : ends) {
    bool has_integer = false;
    for (; i < end; ++i) {
      if (!numbers.has(places[i])) continue;
      const Number value = numbers.at(places[i]);
      has_integer |= value.is_integer();
      const bool is_wide = stats::is_wide(value);
      if (is_wide) wide.emplace_back(groups.size(), stats::wide_integer(value));
      keys[count++] = is_wide ? stats::ValueList::wide_mark : stats::key_of_real(value.as_real());
    }
    groups.push_back({count, has_integer});
  }
  keys.resize(count);
}

}  // namespace latdb
