#include "ext/values/exact_time.hpp"

#include <cmath>

namespace latdb {
namespace {

constexpr int picosecond_places = 6;  // Of a microsecond.

// Digits below a picosecond are dropped.
std::optional<Picoseconds> picoseconds_of(const Decimal& amount, Unit unit) {
  constexpr Picoseconds largest = Picoseconds{1} << 115;
  const UnitScale& scale = unit_scales[static_cast<std::size_t>(unit)];
  auto time = static_cast<Picoseconds>(amount.all_digits() * scale.factor);
  int exponent = amount.exponent + scale.exponent + picosecond_places;
  for (; exponent < 0 && time > 0; ++exponent) time /= 10;
  for (; exponent > 0 && time > 0 && time < largest; --exponent) time *= 10;
  if (time >= largest) return std::nullopt;
  return amount.is_negative ? -time : time;
}

std::optional<Unit> unit_of_unix_time(Number value) {
  const std::optional<double> moment = timestamp_from_number(value);
  for (const Unit unit : {Unit::s, Unit::ms, Unit::us, Unit::ns}) {
    if (moment && timestamp_from_number(value, unit) == moment) return unit;
  }
  return std::nullopt;
}

// The fraction of its seconds is read apart from the rest.
std::optional<Picoseconds> date_reading(std::string_view text, const DateRules& rules) {
  if (!parse_timestamp(text, rules)) return std::nullopt;
  const std::size_t clock = text.find(contains(text, ":") ? ':' : 'T');
  const std::size_t mark = std::min(text.find_first_of(".,", clock), text.size());
  const std::size_t end = std::min(text.find_first_not_of("0123456789", mark + 1), text.size());
  const std::string_view digits = mark < end ? text.substr(mark + 1, end - mark - 1) : "";
  const std::optional<double> whole =
      parse_timestamp(digits.empty() ? std::string(text)
                                     : std::string(text.substr(0, mark)).append(text.substr(end)),
                      rules);
  const std::optional<Decimal> fraction = parse_decimal(std::string("0.").append(digits));
  if (!whole || !fraction) return std::nullopt;
  return Picoseconds{std::llround(*whole)} * 1'000'000'000'000 +
         picoseconds_of(*fraction, Unit::s).value_or(0);
}

}  // namespace

std::optional<Picoseconds> to_picoseconds(Number microseconds) {
  if (microseconds.is_integer()) return Picoseconds{microseconds.as_integer()} * 1'000'000;
  return picoseconds_of(parse_decimal(number_text(microseconds)).value_or(Decimal()), Unit::us);
}

Number in_microseconds(Picoseconds time) {
  return nearest_number(static_cast<Decimal::Digits>(time < 0 ? -time : time), -picosecond_places,
                        time < 0)
      .value_or(Number());
}

std::optional<Picoseconds> clock_reading(const Cell& cell, std::optional<Unit> unit,
                                         const DateRules& rules) {
  const std::string spelled = cell.as_text();
  const std::string_view text = trim(spelled);
  if (const std::optional<Decimal> amount = parse_decimal(text)) {
    if (!unit) unit = unit_of_unix_time(cell.as_number().value_or(Number()));
    return unit ? picoseconds_of(*amount, *unit) : std::nullopt;
  }
  if (const std::optional<Picoseconds> date = date_reading(text, rules)) return date;
  const std::optional<Number> time = parse_duration(text);
  return time ? to_picoseconds(*time) : std::nullopt;
}

}  // namespace latdb
