#include "ext/columns/field_column.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <charconv>
#include <utility>

#include "ext/stats/numbers/int128.hpp"
#include "ext/values/decimal.hpp"

namespace latdb {

void FieldColumn::append_json(std::string& out, std::size_t row) const {
  const std::int64_t value = values[row];
  if (forms[row] == token) out += tokens[static_cast<std::size_t>(value)];
  if (!is_decimal(row)) return;
  std::array<char, 20> buffer{};
  const std::uint64_t size = stats::magnitude(value);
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

void FieldColumnBuilder::set(std::size_t row, std::string_view json, const char* end) {
  Decimal number;
  const char* at = json.data();
  // Only what append_json() would spell the same.
  if (json.front() != '"' && json.size() <= FieldColumn::most_places && number.take(at, end) &&
      at == json.data() + json.size() && number.is_json && !number.has_exponent &&
      !(number.is_negative && number.digits == 0)) {
    const auto digits = static_cast<std::int64_t>(number.digits);
    column_.forms[row] = static_cast<std::uint8_t>(FieldColumn::decimal - number.exponent);
    column_.values[row] = number.is_negative ? -digits : digits;
    return;
  }
  // After this many without a repeat they are ids, and looking for one is in vain.
  constexpr std::size_t enough_to_tell = 2000;
  Texts& tokens = column_.tokens;
  if (has_repeat_ || tokens.size() < enough_to_tell) return set_token(row, token_index(json));
  set_token(row, tokens.size());
  tokens.push(json);
}

inline FieldColumnBuilder::Slot& FieldColumnBuilder::slot_of(std::uint32_t hash,
                                                             std::string_view text) {
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.tokens == 0 || (slot.hash == hash && column_.tokens[slot.tokens - 1] == text))
      return slot;
  }
}

std::size_t FieldColumnBuilder::token_index(std::string_view text) {
  Texts& tokens = column_.tokens;
  if (tokens.size() * 4 > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 8))) {
      if (old.tokens != 0) slot_of(old.hash, tokens[old.tokens - 1]) = old;
    }
  }
  const auto hash = static_cast<std::uint32_t>(XXH3_64bits(text.data(), text.size()));
  Slot& slot = slot_of(hash, text);
  has_repeat_ |= slot.tokens != 0;
  if (slot.tokens == 0) {
    tokens.push(text);
    slot = {hash, static_cast<std::uint32_t>(tokens.size())};
  }
  return slot.tokens - 1;
}

}  // namespace latdb
