#include "ext/columns/block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/columns/column_coding.hpp"
#include "ext/columns/extra.hpp"
#include "ext/columns/planes.hpp"

namespace latdb {
namespace {

using stats::BlobKind;
using NamedColumns = std::vector<std::pair<std::string, std::string>>;

// The columns besides those of numbers.
constexpr std::string_view counts_column = "count";
constexpr std::string_view layouts_column = "layout";
constexpr std::string_view whole_extra_column = "extra";
constexpr char field_prefix = '.';

// Each field costs time for every sample, so records with ever new keys are kept as text.
constexpr std::size_t most_fields = 256;

std::string encode_whole_extra(const Texts& extra, std::size_t size) {
  FieldColumn whole;
  whole.resize(size);
  for (std::size_t row = 0; row < size; ++row) {
    if (!extra[row].empty()) whole.set(row, {FieldColumn::token, whole.tokens.add(extra[row])});
  }
  return encode_field(whole);
}

void add_extra(NamedColumns& columns, Columns& samples) {
  const auto is_empty = [](const FieldColumn& field) {
    return std::ranges::all_of(field.forms, std::logical_not());
  };
  std::erase_if(samples.fields, [&](const auto& named) { return is_empty(named.second); });
  const FieldFilter has_room = [&](const std::string&) {
    return samples.fields.size() <= most_fields;
  };
  if (cut_extra(samples, has_room) || samples.fields.size() > most_fields) {
    columns.emplace_back(whole_extra_column,
                         encode_whole_extra(printed_extra(samples), samples.size()));
  } else if (!is_empty(samples.layouts)) {
    columns.emplace_back(layouts_column, encode_field(samples.layouts));
    for (const auto& [name, field] : samples.fields)
      columns.emplace_back(field_prefix + name, encode_field(field));
  }
}

Texts decode_whole_extra(std::string_view bytes, std::size_t size) {
  const FieldColumn whole = decode_field(bytes, size);
  Texts extra;
  for (std::size_t row = 0; row < size; ++row) {
    if (extra.bytes() >= Columns::block_text_bytes) stats::throw_damaged(BlobKind::block);
    extra.push(whole.json(row));
  }
  return extra;
}

std::string encode_counts(std::vector<std::int64_t> counts) {
  stats::BlobWriter writer;
  write_integers(writer, counts);
  return std::move(writer).unsealed();
}

std::vector<std::int64_t> decode_counts(std::string_view bytes, std::size_t size) {
  auto reader = stats::BlobReader::within(bytes, BlobKind::block);
  std::vector<std::int64_t> counts = read_integers(reader, size);
  reader.require_end();
  for (const std::int64_t count : counts)
    reader.require(count > 0 && count <= limits::counted_samples);
  return counts;
}

void describe_times(StoredBlock& block, const Columns& samples) {
  const Numbers& ts = samples[SampleColumn::ts];
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (std::size_t row = 0; row < ts.kinds.size(); ++row) {
    if (!ts.has(row)) continue;
    least = std::min(least, ts.at(row).as_real());
    greatest = std::max(greatest, ts.at(row).as_real());
    block.n_dated += samples.count(row);
  }
  if (block.n_dated == 0) return;
  block.min_ts = least;
  block.max_ts = greatest;
}

void decode_ids(const StoredBlock& block, Columns& samples) {
  std::vector<std::int64_t>& ids = samples.ids;
  std::int64_t last = samples.total() - 1;  // Less the first.
  if (!samples.counts.empty()) {
    ids.resize(samples.size());
    std::exclusive_scan(samples.counts.begin(), samples.counts.end(), ids.begin(), 0L);
  } else if (block.ids.empty()) {
    ids.resize(samples.size());
    std::iota(ids.begin(), ids.end(), 0L);
  } else {
    stats::BlobReader reader(block.ids, BlobKind::block_ids);
    ids = read_integers(reader, samples.size());
    reader.require_end();
    reader.require(ids.front() == 0 &&
                   std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end());
    last = ids.back();
  }
  if (block.first_id > INT64_MAX - last) stats::throw_damaged(BlobKind::block_ids);
  for (std::int64_t& id : ids) id += block.first_id;
}

}  // namespace

StoredBlock describe_block(const Columns& samples, BlockUse use) {
  const std::int64_t first_id = samples.ids.empty() ? 0 : samples.ids.front();
  const std::int64_t size = samples.total();
  const bool may_have_gaps = !samples.ids.empty() && samples.counts.empty();
  StoredBlock block{first_id, may_have_gaps ? samples.ids.back() : first_id + (size - 1), size,
                    use};
  describe_times(block, samples);
  return block;
}

StoredBlock encode_block(Columns samples, BlockUse use) {
  const std::size_t size = samples.size();
  StoredBlock block = describe_block(samples, use);
  NamedColumns columns;
  for (std::size_t i = 0; i < samples.numbers.size(); ++i) {
    Numbers& numbers = samples.numbers[i];
    if (std::ranges::all_of(numbers.kinds, [](auto kind) { return kind == Numbers::null; }))
      continue;
    columns.emplace_back(sample_column_names[i], encode_numbers(std::move(numbers), size));
  }
  if (!samples.counts.empty()) columns.emplace_back(counts_column, encode_counts(samples.counts));
  add_extra(columns, samples);
  stats::BlobWriter writer(BlobKind::block);
  writer.varint(size);
  for (const auto& [name, bytes] : columns) {
    writer.bytes(name);
    writer.bytes(bytes);
  }
  block.data = std::move(writer).finish();

  if (block.last_id - block.first_id >= block.size) {
    for (std::int64_t& id : samples.ids) id -= block.first_id;
    stats::BlobWriter ids(BlobKind::block_ids);
    write_integers(ids, samples.ids);
    block.ids = std::move(ids).finish();
  }
  return block;
}

Columns decode_block(const StoredBlock& block, const ColumnChoice& choice) {
  stats::BlobReader reader(block.data, BlobKind::block);
  Columns samples;
  const std::size_t size = samples.row_count = reader.varint(Columns::block_rows);
  reader.require(size > 0);
  std::vector<std::string> only_for_text;
  for (std::size_t read = 0; reader.remaining() > 0; ++read) {
    reader.require(read < most_fields + sample_column_names.size() + 2);
    const std::string_view name = reader.bytes();
    const std::string_view bytes = reader.bytes();
    const auto number = static_cast<std::size_t>(std::ranges::find(sample_column_names, name) -
                                                 sample_column_names.begin());
    if (number < sample_column_names.size()) {
      if (choice.numbers[number]) samples.numbers[number] = decode_numbers(bytes, size);
    } else if (name == counts_column) {
      samples.counts = decode_counts(bytes, size);
    } else if (name == whole_extra_column && (choice.has_text || choice.fields)) {
      samples.extra = decode_whole_extra(bytes, size);
    } else if (name == layouts_column && choice.has_text) {
      samples.layouts = decode_field(bytes, size);
    } else if (name.starts_with(field_prefix)) {
      const std::string field(name.substr(1));
      const bool is_wanted = choice.fields && choice.fields(field);
      if (is_wanted || choice.has_text) samples.fields[field] = decode_field(bytes, size);
      if (!is_wanted && choice.has_text) only_for_text.push_back(field);
    }
  }
  decode_ids(block, samples);
  if (choice.fields) cut_stored_extra(samples, choice.fields);
  if (choice.has_text) samples.extra = printed_extra(samples, Columns::block_text_bytes);
  samples.layouts = {};
  for (const std::string& field : only_for_text) samples.fields.erase(field);
  return samples;
}

}  // namespace latdb
