#include "ext/values/quantity.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace latdb {
namespace {

std::optional<Decimal> take_decimal(std::string_view& text) {
  const char* at = text.data();
  Decimal decimal;
  if (!decimal.take(at, at + text.size())) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(at - text.data()));
  return decimal;
}

std::optional<Number> sum_of(std::optional<Number> a, std::optional<Number> b) {
  if (!a || !b) return std::nullopt;
  const double sum = a->as_real() + b->as_real();
  return std::isfinite(sum) ? std::optional(Number::narrowest(sum)) : std::nullopt;
}

// "0:01:30.5". Two parts would not say whether they start with hours or with minutes.
std::optional<Number> parse_clock(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3 || !is_digits(parts[0]) || !is_digits(parts[1]) ||
      !parse_number(parts[2]) || !is_digit(parts[2].front())) {
    return std::nullopt;
  }
  return sum_of(sum_of(parse_duration(parts[0], Unit::h), parse_duration(parts[1], Unit::min)),
                parse_duration(parts[2], Unit::s));
}

// "12.5ms", or several such parts in falling units. `rest` follows the first number.
std::optional<Number> parse_parts(Decimal amount, std::string_view rest) {
  std::optional<Number> total;
  std::optional<Unit> previous;
  const bool is_negative = amount.is_negative;
  while (true) {
    const std::size_t end = std::min(rest.find_first_of("0123456789"), rest.size());
    const std::string_view word = trim(rest.substr(0, end));
    const std::optional<Unit> unit = word == "m" ? Unit::min : parse_unit(word);
    if (!unit || (previous && *unit >= *previous)) return std::nullopt;
    const std::optional<Number> part = to_microseconds(amount, *unit);
    total = previous ? sum_of(total, part) : part;
    previous = unit;
    rest.remove_prefix(end);
    const std::optional<Decimal> next = take_decimal(rest);
    if (!next) return total;
    amount = *next;
    amount.is_negative = is_negative;
  }
}

}  // namespace

std::optional<Unit> parse_unit(std::string_view text) {
  constexpr std::pair<std::string_view, Unit> prefixes[] = {
      {"", Unit::s},        {"m", Unit::ms},      {"u", Unit::us},      {"n", Unit::ns},
      {"\u00b5", Unit::us}, {"\u03bc", Unit::us}, {"\u039c", Unit::us}, {"p", Unit::ps},
      {"milli", Unit::ms},  {"micro", Unit::us},  {"nano", Unit::ns},   {"pico", Unit::ps}};
  if (text.size() > 12) return std::nullopt;
  const std::string word = lowered(text);
  for (const auto& [prefix, unit] : prefixes) {
    if (word.starts_with(prefix) && is_one_of(std::string_view(word).substr(prefix.size()),
                                              {"s", "sec", "secs", "second", "seconds"})) {
      return unit;
    }
  }
  if (is_one_of(word, {"min", "mins", "minute", "minutes"})) return Unit::min;
  if (is_one_of(word, {"h", "hr", "hrs", "hour", "hours"})) return Unit::h;
  return std::nullopt;
}

std::optional<Number> nearest_number(Decimal::Digits digits, int exponent, bool is_negative) {
  constexpr Decimal::Digits largest = std::numeric_limits<std::int64_t>::max();
  if (digits == 0) return Number::integer(0);
  for (; exponent > 0 && digits <= largest; --exponent) digits *= 10;
  for (; exponent < 0 && digits % 10 == 0; ++exponent) digits /= 10;
  if (exponent == 0 && digits <= largest) {
    const auto whole = static_cast<std::int64_t>(digits);
    return Number::integer(is_negative ? -whole : whole);
  }
  std::array<char, 64> text{};
  const char* const last = fmt::format_to(text.data(), FMT_COMPILE("{}e{}"), digits, exponent);
  double real = exponent > 0 ? HUGE_VAL : 0;
  fast_float::from_chars(text.data(), last, real);
  return std::isfinite(real) ? std::optional(Number::narrowest(is_negative ? -real : real))
                             : std::nullopt;
}

std::optional<Number> parse_number(std::string_view text) {
  const std::optional<Decimal> decimal = parse_decimal(text);
  return decimal ? to_microseconds(*decimal, Unit::us) : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const std::optional<Number> number = parse_number(text);
  return number && number->is_integer() ? std::optional(number->as_integer()) : std::nullopt;
}

std::optional<Number> parse_duration(std::string_view text, std::optional<Unit> unit) {
  std::string_view rest = text;
  const std::optional<Decimal> amount = take_decimal(rest);
  if (!amount) return std::nullopt;
  if (rest.empty()) return unit ? to_microseconds(*amount, *unit) : std::nullopt;
  return rest.front() == ':' ? parse_clock(text) : parse_parts(*amount, rest);
}

std::optional<Number> to_microseconds(Number amount, Unit unit) {
  if (!std::isfinite(amount.as_real())) return std::nullopt;
  if (unit == Unit::us) return amount.is_integer() ? amount : Number::narrowest(amount.as_real());
  Decimal decimal;
  if (amount.is_integer()) {
    const auto bits = static_cast<std::uint64_t>(amount.as_integer());
    decimal.is_negative = amount.as_integer() < 0;
    decimal.digits = decimal.is_negative ? 0 - bits : bits;
    return to_microseconds(decimal, unit);
  }
  // Most amounts have few places. A short decimal that gives the real back is its shortest form.
  const double millionths = std::rint(amount.as_real() * 1e6);
  if (millionths >= 0 && millionths < 1e15 && millionths / 1e6 == amount.as_real()) {
    decimal.digits = static_cast<std::uint64_t>(millionths);
    decimal.exponent = -6;
    return to_microseconds(decimal, unit);
  }
  std::array<char, 32> text{};
  char* const last = std::to_chars(text.data(), text.data() + text.size(), amount.as_real()).ptr;
  return parse_duration({text.data(), last}, unit);
}

}  // namespace latdb
