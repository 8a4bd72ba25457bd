// Each line of the input is read as a date.

#include <cmath>

#include "ext/values/timestamp.hpp"
#include "tests/fuzz/fuzzer.hpp"

void fuzz(std::string_view input) {
  using namespace latdb;
  for (const std::string_view line : split(input, '\n')) {
    const DateOrder shown = date_order_shown_by(line);
    expect(shown == DateOrder::unknown || parse_timestamp(line, shown), "the order shown reads it");
    std::string_view rest = line;
    const std::optional<double> time = take_timestamp(rest);
    expect(time.has_value() == (rest.size() < line.size()), "only a date is taken");
    if (!time || *time < 0 || *time > 2e11) continue;
    const double again = parse_timestamp(format_timestamp(*time)).value_or(-1);
    expect(std::abs(again - *time) < 0.001, "a date reads back as it is written");
  }
}
