#pragma once

#include "src/blocks/samples.hpp"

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

  void set(std::size_t row, std::string_view json);
  // Returns the index of `text` among the tokens, which is new if it equals their number before.
  std::size_t set_token(std::size_t row, std::string_view text);
  FieldColumn& column() { return column_; }

 private:
  std::uint32_t& slot_of(std::string_view text);

  FieldColumn column_;
  std::vector<std::uint32_t> slots_;  // A hash table of the tokens' indexes plus one.
};

}  // namespace latdb
