#pragma once

#include <cstdint>
#include <span>

#include "ext/stats/numbers/decimal.hpp"
#include "ext/stats/numbers/value_list.hpp"

namespace latdb::stats {

// How keys stand for values: as decimals with a fixed number of places (12345 for 12.345, and
// integers as themselves), or as the ordered bits of reals.
class Coding {
 public:
  // The decimal places, or `bits_id`.
  static constexpr std::size_t bits_id = exact_powers_of_ten.size();

  constexpr Coding() = default;
  explicit constexpr Coding(std::size_t id) : id_(id) {}

  // Turns keys made by `key_of_real` into those of the coding with the fewest places that holds
  // all the values. They stay as they are if there is none.
  static Coding recode(std::span<Key> keys);

  std::size_t id() const { return id_; }
  bool is_decimal() const { return id_ != bits_id; }
  // Whether `key` stands for a value.
  bool holds(Key key) const;

  Number value(Key key) const {
    if (id_ == 0) return Number::integer(key);
    if (id_ == bits_id) return Number::real(real_of_key(key));
    return Number::real(static_cast<double>(key) / exact_powers_of_ten[id_]);
  }
  // The value as someone would have written it.
  Decimal decimal(Key key) const;
  // The greatest key whose value is at most `bound`, which must lie between two keys' values.
  Key floor_key(Number bound) const;

 private:
  std::size_t id_ = 0;
};

}  // namespace latdb::stats
