#include "src/blocks/field_column.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>

#include "src/input/cells/decimal.hpp"

namespace latdb {

void FieldColumn::append_json(std::string& out, std::size_t row) const {
  const std::int64_t value = values[row];
  if (forms[row] == token) out += tokens[static_cast<std::size_t>(value)];
  if (!is_decimal(row)) return;
  std::array<char, 20> buffer{};
  const auto size =
      value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
  const std::string_view digits(buffer.data(),
                                std::to_chars(buffer.begin(), buffer.end(), size).ptr);
  const std::size_t whole = digits.size() - std::min(digits.size(), places(row));
  if (value < 0) out += '-';
  out += whole > 0 ? digits.substr(0, whole) : "0";
  if (places(row) == 0) return;
  (out += '.').append(whole + places(row) - digits.size(), '0') += digits.substr(whole);
}

std::string FieldColumn::json(std::size_t row) const {
  std::string text;
  append_json(text, row);
  return text;
}

FieldColumnBuilder::FieldColumnBuilder(std::size_t size) : slots_(16) {
  column_.forms.resize(size);
  column_.values.resize(size);
}

void FieldColumnBuilder::set(std::size_t row, std::string_view json) {
  if (json.front() != '"' && json.size() <= FieldColumn::most_places) {
    const std::optional<Decimal> number = parse_decimal(json);
    // Only what append_json() would spell the same.
    if (number && number->is_json && !number->has_exponent &&
        !(number->is_negative && number->digits == 0)) {
      const auto digits = static_cast<std::int64_t>(number->digits);
      column_.forms[row] = static_cast<std::uint8_t>(FieldColumn::decimal - number->exponent);
      column_.values[row] = number->is_negative ? -digits : digits;
      return;
    }
  }
  set_token(row, json);
}

std::size_t FieldColumnBuilder::set_token(std::size_t row, std::string_view text) {
  Texts& tokens = column_.tokens;
  if (tokens.size() * 2 >= slots_.size()) {
    slots_.assign(slots_.size() * 8, 0);
    for (std::uint32_t i = 0; i < tokens.size(); ++i) slot_of(tokens[i]) = i + 1;
  }
  std::uint32_t& slot = slot_of(text);
  if (slot == 0) {
    tokens.push(text);
    slot = static_cast<std::uint32_t>(tokens.size());
  }
  column_.forms[row] = FieldColumn::token;
  column_.values[row] = slot - 1;
  return slot - 1;
}

std::uint32_t& FieldColumnBuilder::slot_of(std::string_view text) {
  for (std::uint64_t hash = XXH3_64bits(text.data(), text.size());; ++hash) {
    std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == 0 || column_.tokens[slot - 1] == text) return slot;
  }
}

}  // namespace latdb
