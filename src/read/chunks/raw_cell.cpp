#include "src/read/chunks/raw_cell.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

namespace latdb {
namespace {

// For text that is a number by JSON's grammar.
std::optional<Cell> json_number_cell(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::int64_t whole = 0;
  if (const auto [stop, error] = std::from_chars(text.data(), end, whole); stop == end)
    return error == std::errc() ? std::optional(number_cell(Number::integer(whole))) : std::nullopt;
  double real = 0;
  if (fast_float::from_chars(text.data(), end, real).ec != std::errc() || !std::isfinite(real))
    return std::nullopt;
  return Cell{Cell::Kind::number, text, Number::real(real)};
}

}  // namespace

Cell RawCell::cell() const {
  return kind == Cell::Kind::number ? json_number_cell(text()).value_or(number_cell({}))
                                    : Cell{kind, text(), {}};
}

bool RawCell::read_long(PlainDecimal& number) const {
  if (size == 0 || size > most_exact_digits || !is_digit(*data)) return false;
  const std::optional<Decimal> decimal = parse_decimal(text());
  if (!decimal || !decimal->is_json || decimal->has_exponent) return false;
  number = {decimal->digits, static_cast<unsigned>(-decimal->exponent)};
  return true;
}

std::optional<Cell::Kind> kind_of_json_scalar(std::string_view text) {
  if (is_one_of(text, {"true", "false", "null"})) return Cell::Kind::json;
  const std::optional<Decimal> decimal = parse_decimal(text);
  if (!decimal || !decimal->is_json || (decimal->is_negative && decimal->digits == 0) ||
      !json_number_cell(text))
    return std::nullopt;
  return Cell::Kind::number;
}

}  // namespace latdb
