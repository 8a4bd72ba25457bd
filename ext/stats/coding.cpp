#include "ext/stats/coding.hpp"

#include <algorithm>
#include <cmath>

namespace latdb::stats {
namespace {

// Up to 15 digits, different decimals are different doubles.
constexpr double decimal_key_limit = 1e15;

// Exact below 2^51, and faster than std::nearbyint where that is a library call.
double round_small(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

bool has_places(double value, std::size_t places) {
  if (places == 0) {
    return std::abs(value) < 0x1p53 && static_cast<double>(static_cast<Key>(value)) == value;
  }
  const double power = exact_powers_of_ten[places];
  const double scaled = round_small(value * power);
  return std::abs(scaled) < decimal_key_limit && scaled / power == value;
}

}  // namespace

Coding Coding::recode(std::span<Key> keys) {
  std::size_t places = 0;
  double largest = 0;
  for (const Key key : keys) {
    const double value = real_of_key(key);
    while (!has_places(value, places)) {
      if (++places == bits_id) return Coding(bits_id);
    }
    largest = std::max(largest, std::abs(value));
  }
  // A value that passed with fewer places may have too many digits with more.
  if (!has_places(largest, places)) return Coding(bits_id);

  const double power = exact_powers_of_ten[places];
  for (Key& key : keys) {
    const double value = real_of_key(key);
    key = static_cast<Key>(places == 0 ? value : round_small(value * power));
  }
  return Coding(places);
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
