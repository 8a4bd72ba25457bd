#include "ext/columns/field_column.hpp"

#include "ext/stats/numbers/int128.hpp"
#include "ext/values/decimal.hpp"

namespace latdb {
namespace {

// With a digit before the point.
inline std::size_t decimal_size(std::int64_t value, std::size_t places) {
  const std::uint64_t size = stats::magnitude(value) | 1;
  // 1233/4096 is just below the logarithm of 2.
  const auto least = static_cast<std::size_t>(std::bit_width(size)) * 1233 >> 12;
  const std::size_t digits =
      least + (least <= most_whole_digits && size >= whole_powers_of_ten[least] ? 1 : 0);
  return (value < 0 ? 1 : 0) + std::max(digits, places + 1) + (places > 0 ? 1 : 0);
}

}  // namespace

std::size_t FieldColumn::json_size(std::size_t row) const {
  if (forms[row] == token) return token_at(row).size();
  return is_decimal(row) ? decimal_size(values[row], places(row)) : 0;
}

char* FieldColumn::write_json(std::size_t row, char* out) const {
  if (forms[row] == token) return copy_text(token_at(row), out);
  if (!is_decimal(row)) return out;
  const std::int64_t value = values[row];
  const std::size_t fraction = places(row);
  char* const end = out + decimal_size(value, fraction);
  if (value < 0) *out++ = '-';
  std::uint64_t rest = stats::magnitude(value);
  char* at = end;
  for (std::size_t i = 0; i < fraction; ++i, rest /= 10) *--at = static_cast<char>('0' + rest % 10);
  if (fraction > 0) *--at = '.';
  for (; at != out; rest /= 10) *--at = static_cast<char>('0' + rest % 10);
  return end;
}

std::string FieldColumn::json(std::size_t row) const {
  std::string text(json_size(row), '\0');
  write_json(row, text.data());
  return text;
}

FieldColumn::Entry FieldColumn::entry_for(std::string_view json) {
  const std::optional<Decimal> number =
      json.front() != '"' && json.size() <= most_places ? parse_decimal(json) : std::nullopt;
  // Only what write_json() would spell the same.
  if (!number || !number->is_json || number->has_exponent ||
      (number->is_negative && number->digits == 0))
    return {token, tokens.add(json)};
  const auto digits = static_cast<std::int64_t>(number->digits);
  return {static_cast<std::uint8_t>(decimal - number->exponent),
          number->is_negative ? -digits : digits};
}

void FieldColumn::extend_to(std::size_t row, const FieldColumn& other, RowList rows) {
  resize(row + rows.size());
  std::uint8_t* const new_forms = forms.data() + row;
  std::int64_t* const new_values = values.data() + row;
  const std::uint8_t* const other_forms = other.forms.data();
  const std::int64_t* const other_values = other.values.data();
  const auto copy = [&](const auto& own_token) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint8_t form = other_forms[rows[i]];
      const std::int64_t value = other_values[rows[i]];
      new_forms[i] = form;
      new_values[i] = form == token ? own_token(static_cast<std::size_t>(value)) : value;
    }
  };
  if (other.tokens.size() * 2 > rows.size())
    return copy([&](std::size_t theirs) { return tokens.add(other.tokens[theirs]); });
  // Each of so few tokens is looked up once.
  constexpr std::uint32_t unknown = UINT32_MAX;
  std::vector<std::uint32_t> own(other.tokens.size(), unknown);
  copy([&](std::size_t theirs) {
    if (own[theirs] == unknown) own[theirs] = tokens.number_of(other.tokens[theirs]);
    return own[theirs];
  });
}

}  // namespace latdb
