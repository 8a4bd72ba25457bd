#include "ext/stats/numbers/decimal.hpp"

#include <charconv>
#include <cmath>

#include "ext/stats/numbers/int128.hpp"

namespace latdb::stats {
namespace {

template <class T>
std::optional<T> parse_whole_text(std::string_view text) {
  T value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace

Decimal Decimal::shortest(double value) {
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific)
          .ptr;
  Decimal decimal{0, 1};
  const char* next = text.data();
  for (; *next != 'e'; ++next) {
    if (*next == '-' || *next == '.') continue;
    decimal.digits = decimal.digits * 10 + (*next - '0');
    --decimal.exponent;
  }
  int power = 0;
  std::from_chars(next + 2, end, power);
  decimal.exponent += next[1] == '-' ? -power : power;
  if (value < 0) decimal.digits = -decimal.digits;
  return decimal;
}

std::optional<Number> Decimal::to_number() const {
  if (digits == 0) return Number::integer(0);
  std::int64_t whole = digits;
  int left = exponent;
  for (; left < 0 && whole % 10 == 0; ++left) whole /= 10;
  for (std::int64_t next = 0; left > 0 && !__builtin_mul_overflow(whole, 10, &next); --left) {
    whole = next;
  }
  if (left == 0) return Number::integer(whole);

  // One division of two exact doubles rounds correctly.
  const auto places = static_cast<std::size_t>(-left);
  if (left < 0 && places < exact_powers_of_ten.size() && bit_length(magnitude(whole)) <= 53) {
    return Number::real(static_cast<double>(whole) / exact_powers_of_ten[places]);
  }
  return number_from_text(std::to_string(whole).append("e").append(std::to_string(left)));
}

std::optional<Number> number_from_text(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return std::nullopt;
  text = text.substr(first, text.find_last_not_of(spaces) + 1 - first);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);

  if (const auto integer = parse_whole_text<std::int64_t>(text)) return Number::integer(*integer);
  const auto real = parse_whole_text<double>(text);
  if (!real || !std::isfinite(*real)) return std::nullopt;
  return Number::real(*real);
}

std::string number_to_text(Number value) {
  if (value.is_integer()) return std::to_string(value.as_integer());
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value.as_real()).ptr};
}

}  // namespace latdb::stats
