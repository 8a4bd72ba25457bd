#include "ext/columns/block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"
#include "ext/columns/column_coding.hpp"
#include "ext/columns/planes.hpp"

namespace latdb {
namespace {

using stats::BlobKind;
using NamedColumns = std::vector<std::pair<std::string, std::string>>;

// The columns besides those of numbers. One that is empty has been left out.
constexpr std::string_view counts_column = "count";
constexpr std::string_view layouts_column = "layout";
constexpr std::string_view whole_extra_column = "extra";
constexpr char field_prefix = '.';

// Each field costs time for every sample, so records with ever new keys are kept as text.
constexpr std::size_t most_fields = 256;

// Such as request ids, which would double a cache and are seldom asked for.
bool never_repeats(const FieldColumn& field) { return field.tokens.size() > field.size() * 7 / 8; }

std::string encode_whole_extra(const Texts& extra, std::size_t size) {
  FieldColumnBuilder builder(size);
  for (std::size_t row = 0; row < extra.size(); ++row) {
    if (!extra[row].empty()) builder.set_token(row, builder.token_index(extra[row]));
  }
  return encode_field(builder.column());
}

void add_extra(NamedColumns& columns, const Samples& samples, BlockUse use) {
  const bool is_cache = use == BlockUse::cache;
  std::size_t names = 0;
  const Shreds shreds = shred(samples.extra, samples.size(),
                              [&](const std::string&) { return ++names <= most_fields; });
  if (shreds.bad_row || names > most_fields) {
    columns.emplace_back(whole_extra_column,
                         is_cache ? "" : encode_whole_extra(samples.extra, samples.size()));
    return;
  }
  columns.emplace_back(layouts_column, is_cache ? "" : encode_field(shreds.layouts));
  for (const auto& [name, field] : shreds.fields) {
    // A list is read from the text of `extra`, which only the rows have.
    const bool is_left_out = is_cache && (never_repeats(field) || name.ends_with(']'));
    columns.emplace_back(field_prefix + name, is_left_out ? "" : encode_field(field));
  }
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

void describe_times(StoredBlock& block, const Samples& samples) {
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

}  // namespace

StoredBlock describe_block(const Samples& samples, BlockUse use) {
  StoredBlock block{samples.ids.front(), samples.ids.back(), std::ssize(samples.ids), use};
  if (!samples.counts.empty()) {
    block.size = std::reduce(samples.counts.begin(), samples.counts.end());
    block.last_id = block.first_id + block.size - 1;
  }
  describe_times(block, samples);
  return block;
}

StoredBlock encode_block(Samples samples, BlockUse use) {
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
  if (samples.extra.bytes() > 0) add_extra(columns, samples, use);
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

Block::Block(StoredBlock stored) : stored_(std::make_unique<StoredBlock>(std::move(stored))) {
  stats::BlobReader reader(stored_->data, BlobKind::block);
  size_ = reader.varint(Samples::full_size);
  reader.require(size_ > 0);
  while (reader.remaining() > 0) {
    const std::string_view name = reader.bytes();
    columns_.emplace_back(name, reader.bytes());
    reader.require(columns_.size() <= most_fields + sample_column_names.size() + 2);
  }
  if (const auto bytes = column(counts_column)) samples_.counts = decode_counts(*bytes, size_);
}

Block::Block(Samples samples) : size_(samples.size()), samples_(std::move(samples)) {}

std::optional<std::string_view> Block::column(std::string_view name) const {
  for (const auto& [stored_name, bytes] : columns_) {
    if (stored_name == name) return bytes;
  }
  return std::nullopt;
}

std::int64_t Block::total() const {
  return is_counted() ? std::reduce(samples_.counts.begin(), samples_.counts.end())
                      : static_cast<std::int64_t>(size_);
}

const std::vector<std::int64_t>& Block::ids() {
  std::vector<std::int64_t>& ids = samples_.ids;
  if (!ids.empty()) return ids;
  if (is_counted()) {
    ids.resize(size_);
    std::exclusive_scan(samples_.counts.begin(), samples_.counts.end(), ids.begin(), 0L);
    if (stored_->first_id > INT64_MAX - total()) stats::throw_damaged(BlobKind::block_ids);
  } else if (stored_->ids.empty()) {
    ids.resize(size_);
    std::iota(ids.begin(), ids.end(), 0);
  } else {
    stats::BlobReader reader(stored_->ids, BlobKind::block_ids);
    ids = read_integers(reader, size_);
    reader.require_end();
    reader.require(ids.front() == 0 &&
                   std::ranges::adjacent_find(ids, std::greater_equal()) == ids.end());
  }
  for (std::int64_t& id : ids) {
    if (__builtin_add_overflow(id, stored_->first_id, &id))
      stats::throw_damaged(BlobKind::block_ids);
  }
  return ids;
}

const Numbers& Block::numbers(SampleColumn which) {
  const auto index = static_cast<std::size_t>(which);
  Numbers& numbers = samples_.numbers[index];
  if (!numbers.empty()) return numbers;
  if (const auto bytes = column(sample_column_names[index]))
    numbers = decode_numbers(*bytes, size_);
  return numbers;
}

bool Block::holds(const FieldFilter& is_wanted) const {
  return std::ranges::none_of(columns_, [&](const auto& entry) {
    const auto& [name, bytes] = entry;
    return bytes.empty() &&
           (name == whole_extra_column ||
            (name.starts_with(field_prefix) && is_wanted(std::string(name.substr(1)))));
  });
}

void Block::decode_whole_extra(std::string_view bytes) {
  if (samples_.extra.size() > 0) return;
  const FieldColumn whole = decode_field(bytes, size_);
  for (std::size_t row = 0; row < size_; ++row) {
    if (samples_.extra.bytes() >= Samples::full_text_bytes) stats::throw_damaged(BlobKind::block);
    samples_.extra.push(whole.json(row));
  }
}

FieldColumns Block::fields(const FieldFilter& is_wanted) {
  FieldColumns fields;
  for (const auto& [name, bytes] : columns_) {
    if (bytes.empty()) continue;
    if (name == whole_extra_column) decode_whole_extra(bytes);
    if (!name.starts_with(field_prefix)) continue;
    if (std::string field(name.substr(1)); is_wanted(field)) {
      fields.emplace(std::move(field), decode_field(bytes, size_));
    }
  }
  if (samples_.extra.bytes() == 0) return fields;
  Shreds shreds = shred(samples_.extra, size_, is_wanted);
  if (shreds.bad_row) {
    throw Error("the extra of the sample with id {} is not a JSON object", ids()[*shreds.bad_row]);
  }
  return std::move(shreds.fields);
}

const Texts& Block::extra() {
  if (samples_.extra.size() > 0) return samples_.extra;
  if (const auto whole = column(whole_extra_column)) {
    decode_whole_extra(*whole);
  } else if (const auto layouts = column(layouts_column)) {
    samples_.extra =
        reassemble(decode_field(*layouts, size_), fields([](const std::string&) { return true; }));
  }
  return samples_.extra;
}

Samples Block::unpack() && {
  ids();
  for (std::size_t i = 0; i < sample_column_names.size(); ++i)
    numbers(static_cast<SampleColumn>(i));
  extra();
  return std::move(samples_);
}

void spell_out(const Samples& samples, const std::function<void(const Samples&)>& use) {
  if (samples.counts.empty()) return use(samples);
  Samples plain;
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (std::int64_t copy = 0; copy < samples.counts[row]; ++copy) {
      plain.append(samples, row);
      plain.ids.back() += copy;
      if (plain.is_full()) use(std::exchange(plain, {}));
    }
  }
  if (plain.size() > 0) use(plain);
}

}  // namespace latdb
