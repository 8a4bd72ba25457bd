#pragma once

// The fields of a source's `extra`, in the two forms that ClickHouse can read: as one level of
// JSON, and for those with few values as a code in a column.

#include <map>
#include <unordered_map>

#include "ext/slice/distant_runs.hpp"

namespace latdb::cluster {

constexpr std::size_t code_columns = 12;  // As in sql/speed.sql.
using Codes = std::array<std::uint16_t, code_columns>;

struct PushedField : FieldEntry {
  bool is_coded() const { return !words.empty(); }
  std::string code_in_sql() const { return "code_" + std::to_string(column); }

  std::uint8_t column = 0;  // From 1. It stays taken if the field outgrows it.
  // Every value that the field has, as JSON. The first has the code 1, and 0 stands for none.
  std::vector<std::string> words{};
};

// The leaf of that name as JSON, or '' if the sample has none.
std::string cell_in_sql(const std::string& field);

// As a piece.
std::string encode_fields(std::span<const PushedField> fields);
std::vector<PushedField> decode_fields(std::string_view bytes);

// Makes the column `flat` and the codes for the samples of one source, and notes their fields.
class Flattener {
 public:
  // Records with ever new keys would else take memory without end.
  static constexpr std::size_t most_fields = 100'000;

  // Unless the table `has_codes`, no field is coded from now on.
  Flattener(const std::vector<PushedField>& known, bool has_codes);

  // Empty where `extra` can be read as it is. Nothing if it is no JSON object.
  std::optional<std::string_view> flatten(std::string_view extra, bool is_in_opening, Codes& codes);
  std::vector<PushedField> fields() const;

 private:
  struct Known {
    PushedField entry;
    std::optional<TextNumbering> words{};  // While it is coded.
  };
  struct Layout {
    std::vector<std::string> between;
    std::vector<std::string> flat_between;
    std::vector<Known*> fields;  // By leaf. Null past the limit.
    bool is_flat = false;
  };

  const Layout* learn(const std::string& text, bool is_in_opening);
  Known* meet(const std::string& name, std::string_view value, bool is_in_opening);

  std::map<std::string, Known> fields_;
  std::size_t last_column_;
  std::unordered_map<std::string, Layout> layouts_;
  const Layout* last_ = nullptr;
  std::vector<std::string_view> leaves_;
  std::string text_;
};

}  // namespace latdb::cluster
