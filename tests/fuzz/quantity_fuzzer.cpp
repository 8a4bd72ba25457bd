// Each line of the input is read as a number and as a duration.

#include <cmath>

#include "ext/values/decimal_mark.hpp"
#include "ext/values/quantity.hpp"
#include "tests/fuzz/fuzzer.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  for (const std::string_view line : split(input, '\n')) {
    // Digits past the 34th are dropped, which may decide a tie otherwise.
    if (const std::optional<Number> number = parse_number(line); number && line.size() < 34) {
      expect(number->as_real() == std::strtod(std::string(line).c_str(), nullptr),
             "a number is the one that the C library reads");
    }
    for (const Unit unit : {Unit::ps, Unit::us, Unit::h}) {
      const std::optional<Number> time = parse_duration(line, unit);
      expect(!time || std::isfinite(time->as_real()), "a duration is finite");
      if (time) to_microseconds(*time, unit);
    }
    if (parse_number(line)) {
      expect(plainly_spelled(line, DecimalMark::point) == line, "a plain number is left alone");
    }
    const std::optional<std::string> plain = plainly_spelled(line, DecimalMark::comma);
    expect(!plain || parse_duration(*plain, Unit::us), "what is respelled can be read");
  }
}
