#pragma once

#include "ext/columns/numbers.hpp"
#include "ext/columns/texts.hpp"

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

}  // namespace latdb
