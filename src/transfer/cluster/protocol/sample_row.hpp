#pragma once

// A sample in latdb_sample, and back.

#include <map>
#include <unordered_map>

#include "ext/slice/distant_runs.hpp"
#include "src/transfer/cluster/link/row_binary.hpp"

namespace latdb::cluster {

// The SampleColumns before `failed`. Each is a Float64, with two bytes in `exact`.
constexpr std::size_t real_columns = 6;

// What its Float64 holds.
double stored_real(const Numbers& numbers, std::size_t row);
// Writes the columns from `wall_us` to `extra`.
void write_sample(RowEncoder& out, const Columns& samples, std::size_t row);
// The number that a Float64 stands for, given the row's `exact`.
std::optional<Number> exact_number(double real, std::string_view exact, std::size_t column);

// `text` as `flat` spells it between quotes: with \u escapes for whatever could mislead
// visitParamExtractRaw. So it is itself unless the result has a backslash.
std::string flat_key(std::string_view text);
std::string flat_text(std::string_view text);

// As a piece.
std::string encode_fields(std::span<const FieldEntry> fields);
std::vector<FieldEntry> decode_fields(std::string_view bytes);

// Makes the column `flat` for the samples of one source, and notes their fields.
class Flattener {
 public:
  // Records with ever new keys would else take memory without end.
  static constexpr std::size_t most_fields = 100'000;

  explicit Flattener(const std::vector<FieldEntry>& known);

  // Empty where `extra` can be read as it is. Nothing if it is no JSON object.
  std::optional<std::string_view> flatten(std::string_view extra, bool is_in_opening);
  std::vector<FieldEntry> fields() const;

 private:
  struct Layout {
    std::vector<std::string> between;
    std::vector<std::string> flat_between;
    std::vector<FieldEntry*> unvalued;  // By leaf: those that have no first value yet.
    bool is_flat = false;
  };

  const Layout* learn(const std::string& text, bool is_in_opening);

  std::map<std::string, FieldEntry> fields_;
  std::unordered_map<std::string, Layout> layouts_;
  const Layout* last_ = nullptr;
  std::vector<std::string_view> leaves_;
  std::string text_;
};

}  // namespace latdb::cluster
