#include "ext/columns/columns.hpp"

#include <numeric>

namespace latdb {

std::int64_t Columns::total() const {
  return counts.empty() ? static_cast<std::int64_t>(size())
                        : std::reduce(counts.begin(), counts.end());
}

void Columns::append(const Columns& other, RowList rows) {
  if (!other.ids.empty()) {
    for (const std::uint32_t row : rows) ids.push_back(other.ids[row]);
  }
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    if (!other.numbers[column].empty())
      numbers[column].extend_to(row_count, other.numbers[column], rows);
  }
  if (!other.counts.empty()) {
    counts.resize(row_count, 1);
    for (const std::uint32_t row : rows) counts.push_back(other.counts[row]);
  }
  for (std::size_t i = 0; other.extra.bytes() > 0 && i < rows.size(); ++i) {
    const std::string_view text = other.extra[rows[i]];
    if (text.empty()) continue;
    extra.pad_to(row_count + i);
    extra.push(text);
  }
  if (other.layouts.size() > 0) layouts.extend_to(row_count, other.layouts, rows);
  for (const auto& [name, field] : other.fields) {
    if (field.size() > 0) fields[name].extend_to(row_count, field, rows);
  }
  row_count += rows.size();
}

void Columns::pad() {
  for (Numbers& column : numbers) {
    if (!column.empty()) column.resize(row_count);
  }
  if (!counts.empty()) counts.resize(row_count, 1);
  if (layouts.size() > 0) layouts.resize(row_count);
  for (auto& [name, field] : fields) {
    if (field.size() > 0) field.resize(row_count);
  }
}

void Columns::clear() {
  const auto clear_field = [](FieldColumn& field) {
    field.resize(0);
    field.tokens.clear();
  };
  row_count = 0;
  ids.clear();
  for (Numbers& column : numbers) column.resize(0);
  counts.clear();
  extra.clear();
  clear_field(layouts);
  for (auto& [name, field] : fields) clear_field(field);
}

Columns Columns::at_rows(RowList rows) const {
  Columns chosen;
  chosen.append(*this, rows);
  return chosen;
}

Columns Columns::filtered(const std::function<bool(std::size_t row)>& keeps) const {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (keeps(row)) rows.push_back(row);
  }
  return at_rows(rows);
}

std::vector<std::uint32_t> consecutive_rows(std::size_t first, std::size_t end) {
  std::vector<std::uint32_t> rows(end - first);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

bool are_same_samples(const Columns& one, const Columns& other) {
  if (one.size() != other.size() || one.ids != other.ids || one.counts != other.counts)
    return false;
  const auto are_same = [](const Numbers& a, const Numbers& b) {
    const Numbers& longer = a.empty() ? b : a;
    return a.empty() || b.empty() ? std::ranges::all_of(longer.kinds, std::logical_not()) : a == b;
  };
  if (!std::ranges::equal(one.numbers, other.numbers, are_same)) return false;
  for (std::size_t row = 0; row < one.size(); ++row) {
    if (one.extra[row] != other.extra[row]) return false;
  }
  return true;
}

void spell_out(const Columns& samples, const std::function<void(const Columns&)>& use) {
  if (samples.counts.empty()) return use(samples);
  std::vector<std::uint32_t> rows;
  std::size_t text_bytes = 0;
  std::int64_t next_id = samples.ids.front();
  const auto pass_on = [&] {
    Columns plain = samples.at_rows(rows);
    plain.counts.clear();
    for (std::int64_t& id : plain.ids) id = next_id++;
    use(plain);
    rows.clear();
    text_bytes = 0;
  };
  for (std::uint32_t row = 0; row < samples.size(); ++row) {
    for (std::int64_t copy = 0; copy < samples.counts[row]; ++copy) {
      rows.push_back(row);
      text_bytes += samples.extra[row].size();
      if (rows.size() == Columns::block_rows || text_bytes >= Columns::block_text_bytes) pass_on();
    }
  }
  if (!rows.empty()) pass_on();
}

}  // namespace latdb
