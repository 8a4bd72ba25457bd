#include "src/transfer/cluster/fetch/cells.hpp"

#include "ext/base/error.hpp"

namespace latdb::cluster {

Cells::Cells(const ColumnChoice& choice, std::span<const PushedField> known)
    : numbers(choice.numbers), has_text(choice.has_text) {
  for (const PushedField& field : known) {
    if (!has_text && choice.fields && choice.fields(field.name))
      fields.emplace_back(field.name, field.is_coded() ? &field : nullptr);
  }
}

void Cells::add_field(const std::string& name) {
  const auto is_it = [&](const auto& field) { return field.first == name; };
  if (!has_text && std::ranges::none_of(fields, is_it)) fields.emplace_back(name, nullptr);
}

std::vector<std::string> Cells::in_sql() const {
  std::vector<std::string> list{"position", "failed", "exact"};
  for (std::size_t column = 0; column < real_columns; ++column) {
    if (numbers[column]) list.emplace_back(sample_column_names[column]);
  }
  for (const auto& [name, coded] : fields)
    list.push_back(coded != nullptr ? coded->code_in_sql() : cell_in_sql(name));
  if (has_text) list.emplace_back("extra");
  return list;
}

void SampleDecoder::read(RowDecoder& row) {
  row(part_, position_, has_failed_, exact_);
  for (std::size_t column = 0; column < real_columns; ++column) {
    if (cells_.numbers[column]) row(reals_[column]);
  }
  for (std::size_t field = 0; field < texts_.size(); ++field) read_field(row, field);
  if (cells_.has_text) row(extra_);
}

void SampleDecoder::read_cell(RowDecoder& row, std::size_t place) {
  place -= 3;
  for (std::size_t column = 0; column < real_columns; ++column) {
    if (cells_.numbers[column] && place-- == 0) return void(row(reals_[column]));
  }
  read_field(row, place);
}

void SampleDecoder::read_field(RowDecoder& row, std::size_t field) {
  const auto& [name, coded] = cells_.fields[field];
  if (coded == nullptr) return void(row(texts_[field]));
  const std::size_t code = row.next<std::uint16_t>();
  if (code > coded->words.size())
    throw Error("the cluster has a code for {} that was never pushed", in_quotes(name));
  texts_[field] = code == 0 ? std::string_view() : coded->words[code - 1];
}

void SampleDecoder::add(std::int64_t copies) {
  if (batches_.empty() || batches_.back().first != part_ || batches_.back().second.fills_block()) {
    batches_.emplace_back(part_, Columns());
    field_columns_.assign(texts_.size(), nullptr);
  }
  Columns& samples = batches_.back().second;
  const std::size_t row = samples.row_count++;
  samples.ids.push_back(position_);
  if (copies != 1) {
    samples.counts.resize(row, 1);
    samples.counts.push_back(copies);
  }
  if (has_failed_) samples[SampleColumn::failed].extend_to(row, Number::integer(1));
  for (std::size_t column = 0; column < real_columns; ++column) {
    if (!cells_.numbers[column]) continue;
    if (const auto number = exact_number(reals_[column], exact_, column))
      samples.numbers[column].extend_to(row, *number);
  }
  for (std::size_t field = 0; field < texts_.size(); ++field) {
    if (texts_[field].empty()) continue;
    FieldColumn*& column = field_columns_[field];
    if (column == nullptr) column = &samples.fields[cells_.fields[field].first];
    if (column->size() <= row) column->resize(2 * row + 16);
    column->set(row, column->entry_for(texts_[field]));
  }
  if (cells_.has_text) samples.extra.push(extra_);
}

std::vector<SampleDecoder::Batch> SampleDecoder::take_batches() {
  for (auto& [part, samples] : batches_) samples.pad();
  return std::exchange(batches_, {});
}

}  // namespace latdb::cluster
