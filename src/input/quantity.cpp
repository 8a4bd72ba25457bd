#include "src/input/quantity.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace latdb {
namespace {

// A unit is factor * 10^exponent microseconds.
struct Scale {
  std::string_view name;
  int factor;
  int exponent;
};
constexpr std::array<Scale, 7> scales{{{"ps", 1, -6},
                                       {"ns", 1, -3},
                                       {"us", 1, 0},
                                       {"ms", 1, 3},
                                       {"s", 1, 6},
                                       {"min", 6, 7},
                                       {"h", 36, 8}}};

const Scale& scale_of(Unit unit) { return scales[static_cast<std::size_t>(unit)]; }

__extension__ using Digits = unsigned __int128;

// digits * 10^exponent.
struct Decimal {
  Digits digits = 0;
  int exponent = 0;
  bool negative = false;
};

// Reads the number that `text` starts with, and removes it.
std::optional<Decimal> take_decimal(std::string_view& text) {
  // Digits past the 34th cannot change a double, and leave room for a unit's factor.
  constexpr Digits full = Digits{100'000'000'000'000'000} * 10'000'000'000'000'000;
  constexpr int largest_exponent = 100'000;
  Decimal decimal;
  std::size_t at = 0;
  const auto take_sign = [&] {
    const bool negative = at < text.size() && text[at] == '-';
    if (negative || (at < text.size() && text[at] == '+')) ++at;
    return negative;
  };
  decimal.negative = take_sign();
  bool any_digit = false;
  for (bool fraction = false; at < text.size(); ++at) {
    if (text[at] == '.' && !fraction) {
      fraction = true;
    } else if (!is_digit(text[at])) {
      break;
    } else {
      any_digit = true;
      const bool kept = decimal.digits < full;
      if (kept) decimal.digits = decimal.digits * 10 + static_cast<unsigned>(text[at] - '0');
      decimal.exponent += (kept ? 0 : 1) - (fraction ? 1 : 0);
    }
  }
  if (!any_digit) return std::nullopt;
  if (const std::size_t mark = at; at < text.size() && (text[at] == 'e' || text[at] == 'E')) {
    ++at;
    const bool negative = take_sign();
    const std::size_t first = at;
    int exponent = 0;
    for (; at < text.size() && is_digit(text[at]); ++at) {
      exponent = std::min(exponent * 10 + (text[at] - '0'), largest_exponent);
    }
    decimal.exponent += negative ? -exponent : exponent;
    if (at == first) at = mark;
  }
  text.remove_prefix(at);
  return decimal;
}

double nearest_real(Digits digits, int exponent) {
  constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (digits <= Digits{1} << 53 && exponent <= 0 && exponent > -16) {
    // Both operands are exact, so the quotient is correctly rounded.
    return static_cast<double>(static_cast<std::uint64_t>(digits)) /
           powers[static_cast<std::size_t>(-exponent)];
  }
  std::array<char, 64> text{};
  char* const mark = text.data() + 40;
  char* first = mark;
  for (; digits != 0; digits /= 10) *--first = static_cast<char>('0' + digits % 10);
  *mark = 'e';
  const char* const last = std::to_chars(mark + 1, text.data() + text.size(), exponent).ptr;
  double real = exponent > 0 ? HUGE_VAL : 0;
  fast_float::from_chars(first, last, real);
  return real;
}

std::optional<Number> scaled(Decimal decimal, const Scale& scale) {
  constexpr auto largest = static_cast<Digits>(std::numeric_limits<std::int64_t>::max());
  Digits digits = decimal.digits * static_cast<unsigned>(scale.factor);
  int exponent = decimal.exponent + scale.exponent;
  if (digits == 0) return Number::integer(0);
  for (; exponent > 0 && digits <= largest; --exponent) digits *= 10;
  // Below 2^53 the division in nearest_real() finds whole results by itself.
  for (; exponent < 0 && digits > Digits{1} << 53 && digits % 10 == 0; ++exponent) digits /= 10;
  if (exponent == 0 && digits <= largest) {
    const auto whole = static_cast<std::int64_t>(digits);
    return Number::integer(decimal.negative ? -whole : whole);
  }
  const double real = nearest_real(digits, exponent);
  if (!std::isfinite(real)) return std::nullopt;
  return Number::narrowest(decimal.negative ? -real : real);
}

// The usual case of the two functions above: a few digits, perhaps with a point, and nothing else.
std::optional<Number> scale_short_decimal(std::string_view text, const Scale& scale) {
  if (text.empty() || text.size() > most_exact_digits || !is_digit(text.front())) {
    return std::nullopt;
  }
  std::uint64_t digits = 0;
  std::size_t places = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + static_cast<unsigned>(text[i] - '0');
    } else if (text[i] == '.' && places == 0 && i + 1 < text.size()) {
      places = text.size() - i - 1;
    } else {
      return std::nullopt;
    }
  }
  return scale_quickly(digits * static_cast<unsigned>(scale.factor),
                       scale.exponent - static_cast<int>(places));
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
  const bool negative = amount.negative;
  while (true) {
    const std::size_t end = std::min(rest.find_first_of("0123456789"), rest.size());
    const std::string_view word = trim(rest.substr(0, end));
    const std::optional<Unit> unit = word == "m" ? Unit::min : parse_unit(word);
    if (!unit || (previous && *unit >= *previous)) return std::nullopt;
    const std::optional<Number> part = scaled(amount, scale_of(*unit));
    total = previous ? sum_of(total, part) : part;
    previous = unit;
    rest.remove_prefix(end);
    const std::optional<Decimal> next = take_decimal(rest);
    if (!next) return total;
    amount = {next->digits, next->exponent, negative};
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

std::string_view unit_name(Unit unit) { return scale_of(unit).name; }

std::optional<int> power_of_ten(Unit unit) {
  return scale_of(unit).factor == 1 ? std::optional(scale_of(unit).exponent) : std::nullopt;
}

std::optional<Number> parse_number(std::string_view text) {
  if (const auto whole = parse_digits(text)) return Number::integer(*whole);
  const std::optional<Decimal> decimal = take_decimal(text);
  return decimal && text.empty() ? scaled(*decimal, scale_of(Unit::us)) : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const std::optional<Number> number = parse_number(text);
  return number && number->is_integer() ? std::optional(number->as_integer()) : std::nullopt;
}

std::optional<Number> parse_duration(std::string_view text, std::optional<Unit> unit) {
  if (unit) {
    if (const std::optional<Number> time = scale_short_decimal(text, scale_of(*unit))) return time;
  }
  std::string_view rest = text;
  const std::optional<Decimal> amount = take_decimal(rest);
  if (!amount) return std::nullopt;
  if (rest.empty()) return unit ? scaled(*amount, scale_of(*unit)) : std::nullopt;
  return rest.front() == ':' ? parse_clock(text) : parse_parts(*amount, rest);
}

std::optional<Number> to_microseconds(Number amount, Unit unit) {
  if (amount.is_integer()) {
    const auto bits = static_cast<std::uint64_t>(amount.as_integer());
    const bool negative = amount.as_integer() < 0;
    if (unit == Unit::us) return amount;
    return scaled({negative ? 0 - bits : bits, 0, negative}, scale_of(unit));
  }
  if (!std::isfinite(amount.as_real())) return std::nullopt;
  if (unit == Unit::us) return Number::narrowest(amount.as_real());
  // Most amounts have few places. A short decimal that gives the real back is its shortest form.
  constexpr int places = 6;
  const double millionths = std::rint(amount.as_real() * 1e6);
  if (millionths >= 0 && millionths < 1e15 && millionths / 1e6 == amount.as_real()) {
    return scaled({static_cast<std::uint64_t>(millionths), -places, false}, scale_of(unit));
  }
  std::array<char, 32> text{};
  char* const last = std::to_chars(text.data(), text.data() + text.size(), amount.as_real()).ptr;
  return parse_duration({text.data(), last}, unit);
}

}  // namespace latdb
