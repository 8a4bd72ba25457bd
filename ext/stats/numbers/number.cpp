#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

std::weak_ordering operator<=>(Number a, Number b) {
  if (a.is_integer() && b.is_integer()) return a.as_integer() <=> b.as_integer();
  if (a.as_real() < b.as_real()) return std::weak_ordering::less;
  if (a.as_real() > b.as_real()) return std::weak_ordering::greater;
  if (a.is_integer() == b.is_integer()) return std::weak_ordering::equivalent;

  // The integer rounds to the real, so the real is whole: an integer itself, or else 2^63.
  const Number whole = Number::narrowest(a.as_real());
  if (!whole.is_integer()) {
    return a.is_integer() ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return a.is_integer() ? a.as_integer() <=> whole.as_integer()
                        : whole.as_integer() <=> b.as_integer();
}

}  // namespace latdb::stats
