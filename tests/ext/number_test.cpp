#include "ext/stats/numbers/number.hpp"

#include <doctest/doctest.h>

#include <limits>

using latdb::stats::Number;

TEST_CASE("integers and reals compare by exact value") {
  CHECK(Number::integer(2) == Number::real(2.0));
  CHECK(Number::integer(2) < Number::real(2.5));
  CHECK(Number::integer(9007199254740993) > Number::real(0x1p53));
  CHECK(Number::real(0x1p53) < Number::integer(9007199254740993));
  CHECK(Number::integer(std::numeric_limits<std::int64_t>::max()) < Number::real(0x1p63));
}
