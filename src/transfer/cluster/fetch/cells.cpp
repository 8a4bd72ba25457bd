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
  move_to(row.next<std::uint32_t>());
  row(position_, has_failed_, exact_);
  for (std::size_t column = 0; column < real_columns; ++column) {
    if (cells_.numbers[column]) row(reals_[column]);
  }
  auto text = texts_.begin();
  for (const auto& [name, coded] : cells_.fields) {
    if (coded == nullptr) {
      row(*text++);
      continue;
    }
    const std::size_t code = row.next<std::uint16_t>();
    if (code > coded->words.size())
      throw Error("the cluster has a code for {} that was never pushed", in_quotes(name));
    *text++ = code == 0 ? std::string_view() : coded->words[code - 1];
  }
  if (cells_.has_text) row(extra_);
}

void SampleDecoder::move_to(std::uint32_t part) {
  batches_ = &by_part_[part_ = part];
  has_entries_ = false;
}

void SampleDecoder::add(std::int64_t copies) {
  auto& [all, columns, entries] = *batches_;
  if (all.empty() || all.back().fills_block()) {
    all.emplace_back();
    columns.assign(texts_.size(), nullptr);
    entries.resize(texts_.size());
    has_entries_ = false;
  }
  Columns& samples = all.back();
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
    FieldColumn*& column = columns[field];
    if (column == nullptr) column = &samples.fields[cells_.fields[field].first];
    if (column->size() <= row) column->resize(std::min(2 * row + 16, Columns::block_rows));
    if (!has_entries_) entries[field] = column->entry_for(texts_[field]);
    column->set(row, entries[field]);
  }
  has_entries_ = true;
  if (cells_.has_text) samples.extra.push(extra_);
}

void SampleDecoder::pass_on(const UseSamples& use) {
  for (auto& [part, batches] : by_part_) {
    for (Columns& samples : batches.all) {
      samples.pad();
      use(part, std::move(samples));
    }
  }
  forget();
}

void SampleDecoder::forget() {
  by_part_.clear();
  batches_ = nullptr;
}

}  // namespace latdb::cluster
