#pragma once

#include "ext/columns/numbers.hpp"
#include "ext/columns/texts.hpp"
#include "ext/stats/numbers/int128.hpp"
#include "ext/values/decimal.hpp"

namespace latdb {

// One field of `extra` in a batch of samples. Each value keeps its spelling as JSON.
struct FieldColumn {
  // A plain decimal has the form `decimal` plus its number of places.
  enum Form : std::uint8_t { absent, token, decimal };
  static constexpr std::size_t most_places = 18;
  // What one row holds.
  struct Entry {
    std::uint8_t form = absent;
    std::int64_t value = 0;
  };

  std::size_t size() const { return forms.size(); }
  bool has(std::size_t row) const { return row < size() && forms[row] != absent; }
  bool is_decimal(std::size_t row) const { return forms[row] >= decimal; }
  std::size_t places(std::size_t row) const { return forms[row] - std::size_t{decimal}; }
  std::string_view token_at(std::size_t row) const {
    return tokens[static_cast<std::size_t>(values[row])];
  }

  // These three give nothing if the row lacks the field.
  std::string json(std::size_t row) const;
  std::size_t json_size(std::size_t row) const;
  // Returns the end of what it wrote.
  char* write_json(std::size_t row, char* out) const;

  void resize(std::size_t size) {
    forms.resize(size);
    values.resize(size);
  }
  // `json` is a string, a number or a word. It is added to the tokens unless it is a plain decimal.
  Entry entry_for(std::string_view json);
  void set(std::size_t row, Entry entry) {
    forms[row] = entry.form;
    values[row] = entry.value;
  }
  // As for Numbers.
  void extend_to(std::size_t row, const FieldColumn& other, RowList rows);

  std::vector<std::uint8_t> forms;
  std::vector<std::int64_t> values;  // A decimal without its point, or the number of a token.
  TextNumbering tokens;              // All else, with the quotes and escapes of strings.
};

// The length of value / 10^places, written with a digit before any point.
[[gnu::always_inline]] inline std::size_t decimal_size(std::int64_t value, std::size_t places) {
  const std::uint64_t size = stats::magnitude(value) | 1;
  // 1233/4096 is just below the logarithm of 2.
  const auto least = static_cast<std::size_t>(std::bit_width(size)) * 1233 >> 12;
  const std::size_t digits =
      least + (least <= most_whole_digits && size >= whole_powers_of_ten[least] ? 1 : 0);
  return (value < 0 ? 1 : 0) + std::max(digits, places + 1) + (places > 0 ? 1 : 0);
}

[[gnu::always_inline]] inline std::size_t FieldColumn::json_size(std::size_t row) const {
  if (forms[row] == token) return token_at(row).size();
  return is_decimal(row) ? decimal_size(values[row], places(row)) : 0;
}

[[gnu::always_inline]] inline char* FieldColumn::write_json(std::size_t row, char* out) const {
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

}  // namespace latdb
