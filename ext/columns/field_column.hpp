#pragma once

#include "ext/columns/samples.hpp"

namespace latdb {

// One field of `extra` in consecutive samples. Each value keeps its spelling as JSON.
struct FieldColumn {
  // A plain decimal has the form `decimal` plus its number of places.
  enum Form : std::uint8_t { absent, token, decimal };
  static constexpr std::size_t most_places = 18;

  bool operator==(const FieldColumn&) const = default;
  std::size_t size() const { return forms.size(); }
  bool is_decimal(std::size_t row) const { return forms[row] >= decimal; }
  std::size_t places(std::size_t row) const { return forms[row] - std::size_t{decimal}; }
  // Appends nothing if the row lacks the field.
  void append_json(std::string& out, std::size_t row) const;
  std::string json(std::size_t row) const;

  std::vector<std::uint8_t> forms;
  std::vector<std::int64_t> values;  // A decimal without its point, or an index of `tokens`.
  Texts tokens;                      // All else, with the quotes and escapes of strings.
};

class FieldColumnBuilder {
 public:
  explicit FieldColumnBuilder(std::size_t size);

  // `json` is a leaf of a text that ends at `end`.
  void set(std::size_t row, std::string_view json, const char* end);
  // The index of `text` among the tokens, to which it is added if it is new.
  std::size_t token_index(std::string_view text);
  void set_token(std::size_t row, std::size_t index) {
    column_.forms[row] = FieldColumn::token;
    column_.values[row] = static_cast<std::int64_t>(index);
  }
  FieldColumn& column() { return column_; }

 private:
  // Of a hash table of the tokens.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t tokens = 0;  // Up to and with its own; 0 if it is free.
  };

  Slot& slot_of(std::uint32_t hash, std::string_view text);

  FieldColumn column_;
  std::vector<Slot> slots_;
  bool has_repeat_ = false;
};

}  // namespace latdb
