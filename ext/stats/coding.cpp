#include "ext/stats/coding.hpp"

#include <algorithm>
#include <cmath>

namespace latdb::stats {
namespace {

// Up to 15 digits, different decimals are different doubles.
constexpr double decimal_key_limit = 1e15;

// Exact below 2^51, and faster than std::nearbyint where that is a library call.
double round_small(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

// Recodes keys from `next` on for as long as their values have at most `places` decimal places.
// Returns where it stopped.
std::size_t recode_stretch(std::span<Key> keys, std::size_t next, std::size_t places) {
  if (places == 0) {
    for (; next < keys.size(); ++next) {
      const double value = real_of_key(keys[next]);
      if (std::abs(value) >= 0x1p53 || static_cast<double>(static_cast<Key>(value)) != value) break;
      keys[next] = static_cast<Key>(value);
    }
    return next;
  }
  const double power = exact_powers_of_ten[places];
  for (; next < keys.size(); ++next) {
    const double value = real_of_key(keys[next]);
    const double scaled = round_small(value * power);
    if (std::abs(scaled) >= decimal_key_limit || scaled / power != value) break;
    keys[next] = static_cast<Key>(scaled);
  }
  return next;
}

}  // namespace

Coding Coding::recode(std::span<Key> keys) {
  const auto can_grow = [](Key key) {
    return std::abs(key) < static_cast<Key>(decimal_key_limit) / 10;
  };
  std::size_t end = 0;
  for (std::size_t places = 0;; ++places) {
    end = recode_stretch(keys, end, places);
    if (end == keys.size()) return Coding(places);

    const std::span<Key> done = keys.first(end);
    const double obstacle = std::abs(real_of_key(keys[end])) * exact_powers_of_ten[places];
    if (places + 1 == bits_id || obstacle >= decimal_key_limit ||
        !std::all_of(done.begin(), done.end(), can_grow)) {
      for (Key& key : done) key = key_of_real(Coding(places).value(key).as_real());
      return Coding(bits_id);
    }
    for (Key& key : done) key *= 10;
  }
}

bool Coding::holds(Key key) const {
  if (id_ == bits_id) return std::isfinite(real_of_key(key));
  return id_ == 0 || std::abs(static_cast<double>(key)) < decimal_key_limit;
}

Decimal Coding::decimal(Key key) const {
  return is_decimal() ? Decimal{key, -static_cast<int>(id_)} : Decimal::shortest(real_of_key(key));
}

Key Coding::floor_key(Number bound) const {
  const double real = bound.as_real();
  if (id_ == 0) return bound.is_integer() ? bound.as_integer() : static_cast<Key>(std::floor(real));
  const Key nearest = id_ == bits_id
                          ? key_of_real(real)
                          : static_cast<Key>(round_small(real * exact_powers_of_ten[id_]));
  return value(nearest) > bound ? nearest - 1 : nearest;
}

}  // namespace latdb::stats
