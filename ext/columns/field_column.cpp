#include "ext/columns/field_column.hpp"

namespace latdb {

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

[[gnu::flatten]] void FieldColumn::extend_to(std::size_t row, const FieldColumn& other,
                                             RowList rows) {
  resize(row + rows.size());
  std::uint8_t* const new_forms = forms.data() + row;
  std::int64_t* const new_values = values.data() + row;
  const std::uint8_t* const other_forms = other.forms.data();
  const std::int64_t* const other_values = other.values.data();
  const auto copy = [=](const auto& own_token) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      fetch_ahead(other_values, rows, i);
      const std::uint8_t form = other_forms[rows[i]];
      const std::int64_t value = other_values[rows[i]];
      new_forms[i] = form;
      new_values[i] = form == token ? own_token(static_cast<std::size_t>(value)) : value;
    }
  };
  if (other.tokens.size() * 2 > rows.size()) {
    if (other.tokens.holds_ids()) {
      const std::size_t usual_bytes = other.tokens.texts().bytes() / other.tokens.size() + 1;
      tokens.reserve(rows.size(), rows.size() * usual_bytes);
    }
    return copy([&](std::size_t theirs) { return tokens.add(other.tokens[theirs]); });
  }
  // Each of so few tokens is looked up once.
  constexpr std::uint32_t unknown = UINT32_MAX;
  std::vector<std::uint32_t> numbers(other.tokens.size(), unknown);
  copy([&, own = numbers.data()](std::size_t theirs) {
    if (own[theirs] == unknown) own[theirs] = tokens.number_of(other.tokens[theirs]);
    return own[theirs];
  });
}

}  // namespace latdb
