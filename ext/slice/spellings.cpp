#include "ext/slice/spellings.hpp"

#include <cmath>

#include "ext/columns/json_leaves.hpp"
#include "ext/columns/pair_numbering.hpp"

namespace latdb {
namespace {

using Place = RunField::Place;

Spelling spelling_of_leaf(std::string_view json, bool is_label) {
  if (json.empty() || json == "null") return {};
  if (is_label || json.front() == '"') return {Spelling::text, leaf_text(json)};
  return {is_one_of(json, {"true", "false"}) ? Spelling::truth : Spelling::number,
          std::string(json)};
}

// Where some sources have the field as a label, it is text in all.
Spellings of_extra(const FieldColumn& column, std::span<const std::uint32_t> rows, bool is_label) {
  Spellings result{{Spelling()}, std::vector<std::uint32_t>(rows.size())};
  result.distinct.reserve(column.tokens.size() + 1);
  for (std::size_t i = 0; i < column.tokens.size(); ++i) {
    result.distinct.push_back(spelling_of_leaf(column.tokens[i], is_label));
  }
  const auto first_decimal = static_cast<std::uint32_t>(result.distinct.size());
  PairNumbering decimals;
  const std::span forms(column.forms);
  const std::span values(column.values);
  std::uint32_t* code = result.codes.data();
  for (const std::uint32_t row : rows) {
    const std::uint8_t form = forms[row];
    if (form == FieldColumn::token) [[likely]] {
      *code = static_cast<std::uint32_t>(values[row]) + 1;
    } else if (form != FieldColumn::absent) {
      *code = first_decimal + decimals.number_of(column.values[row], form);
      if (*code == result.distinct.size())
        result.distinct.push_back(spelling_of_leaf(column.json(row), is_label));
    }
    ++code;
  }
  return result;
}

Spellings of_numbers(const Numbers& numbers, std::span<const std::uint32_t> rows,
                     Spelling if_null) {
  Spellings result{{std::move(if_null)}, std::vector<std::uint32_t>(rows.size())};
  PairNumbering values;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!numbers.has(rows[i])) continue;
    result.codes[i] = 1 + values.number_of(numbers.bits[rows[i]], numbers.kinds[rows[i]]);
    if (result.codes[i] == result.distinct.size()) {
      result.distinct.push_back({Spelling::number, number_text(numbers.at(rows[i]))});
    }
  }
  return result;
}

Spelling of_part(const RunField& field, const RunContents::Part& part) {
  if (field.place == Place::name) return {Spelling::text, part.name};
  if (field.place == Place::labels) return {Spelling::text, json_object(part.labels)};
  if (field.place == Place::source) return {Spelling::text, part.source->name};
  if (field.place == Place::seq_len && part.seq_len)
    return {Spelling::number, std::to_string(*part.seq_len)};
  const auto label = field.label.empty() ? part.labels.end() : part.labels.find(field.label);
  return label == part.labels.end() ? Spelling() : Spelling{Spelling::text, label->second};
}

}  // namespace

Value Spelling::shown() const {
  if (kind == missing) return {};
  const std::optional<Number> value =
      kind == number ? stats::number_from_text(written) : std::nullopt;
  if (!value || number_text(*value) != written) return written;
  return *value;
}

Value Spelling::rank() const {
  if (kind == range) {
    const std::string_view lower = split(written, ',').front();
    const std::optional<Number> edge =
        parse_duration(lower.substr(lower.starts_with('[') ? 1 : 0), Unit::us);
    return edge ? edge->as_real() : -HUGE_VAL;
  }
  const Value value = shown();
  const std::optional<Number> amount =
      kind == number && !value.is_number() ? parse_number(written) : std::nullopt;
  return amount ? Value(amount->as_real()) : value;
}

Spellings spellings_of(const RunField& field, SampleView& view) {
  if (field.is_constant_in(view.part)) return {{of_part(field, view.part)}};
  if (field.place != Place::member) {
    return of_numbers(
        view.samples[field.column], view.rows,
        field.is(SampleColumn::failed) ? Spelling{Spelling::number, "0"} : Spelling());
  }
  const auto column = view.samples.fields.find(field.extra);
  if (column == view.samples.fields.end()) return {{Spelling()}};
  return of_extra(column->second, view.rows, !field.label.empty());
}

}  // namespace latdb
