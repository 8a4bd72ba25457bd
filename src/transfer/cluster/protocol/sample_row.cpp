#include "src/transfer/cluster/protocol/sample_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace latdb::cluster {
namespace {

// In `exact`. Any other value is what an integer has above its Float64, which is at most 1,024.
constexpr std::int16_t whole_real = INT16_MAX;

// The end of the integers is rounded to 2^63, which no int64_t holds.
std::uint64_t integer_bits(double real) {
  return real < 0x1p63 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                       : std::uint64_t{1} << 63;
}

std::int16_t what_is_lost(Number value) {
  const double real = value.as_real();
  if (!value.is_integer()) return Number::narrowest(real).is_integer() ? whole_real : 0;
  if (std::abs(real) < 0x1p53) return 0;
  return static_cast<std::int16_t>(static_cast<std::uint64_t>(value.bits()) - integer_bits(real));
}

}  // namespace

double stored_real(const Numbers& numbers, std::size_t row) {
  return numbers.has(row) ? numbers.at(row).as_real() : std::numeric_limits<double>::quiet_NaN();
}

std::optional<Number> exact_number(double real, std::string_view exact, std::size_t column) {
  if (std::isnan(real)) return std::nullopt;
  std::int16_t lost = 0;
  if (exact.size() == real_columns * sizeof lost)
    std::memcpy(&lost, exact.data() + column * sizeof lost, sizeof lost);
  if (lost == 0) return Number::narrowest(real);
  if (lost == whole_real) return Number::real(real);
  return Number::integer(
      static_cast<std::int64_t>(integer_bits(real) + static_cast<std::uint64_t>(lost)));
}

std::string is_real_in_sql(std::size_t column) {
  return fmt::format(
      "if((reinterpretAsInt16(substring(exact, {1}, 2)) AS lost_{0}) != 0, lost_{0} = {2}, "
      "{0} > floor({0}) OR abs({0}) >= {3})",
      sample_column_names[column], 2 * column + 1, whole_real, literal(0x1p63));
}

// The hash is ClickHouse's intHash64.
std::int64_t first_id_of(std::uint64_t source, std::uint32_t part) {
  std::uint64_t bits = (source + part) ^ 0x4cf2d2baae6da887;
  for (const std::uint64_t factor : {0xff51afd7ed558ccd, 0xc4ceb9fe1a85ec53})
    bits = (bits ^ bits >> 33) * factor;
  return static_cast<std::int64_t>((bits ^ bits >> 33) / 4);
}

SampleBlock::SampleBlock(bool has_codes)
    : columns_{{"run", "String"},    {"source", "UInt64"},   {"push", "UInt64"},
               {"part", "UInt32"},   {"name", "String"},     {"seq_len", "Nullable(Int64)"},
               {"labels", "String"}, {"position", "UInt64"}, {"untimed", "UInt64"},
               {"copies", "UInt64"}} {
  for (const std::string_view name : sample_column_names)
    columns_.push_back({std::string(name), name == "failed" ? "UInt8" : "Float64"});
  for (const char* const name : {"exact", "extra", "flat"}) columns_.push_back({name, "String"});
  for (std::size_t code = 1; has_codes && code <= code_columns; ++code)
    columns_.push_back({fmt::format("code_{}", code), "UInt16"});
}

std::string SampleBlock::column_list() const {
  std::vector<std::string> names;
  std::ranges::transform(columns_, std::back_inserter(names), &Column::name);
  return '(' + join(names, ", ") + ')';
}

void SampleBlock::add(const Origin& origin, const Columns& samples, const Additions& more) {
  const std::size_t size = samples.size();
  auto column = columns_.begin();
  const auto repeat = [&](const auto&... values) { (column++->values.repeat(values, size), ...); };
  const auto fill = [&](const auto& value_at) { column++->values.fill(size, value_at); };
  repeat(origin.run, origin.source, origin.push, origin.part, origin.name, origin.seq_len.is_null(),
         origin.labels);
  lengths_.repeat(origin.seq_len.integer(), size);
  std::int64_t position = more.position;
  std::int64_t untimed = more.untimed;
  fill([&](std::size_t row) { return std::exchange(position, position + samples.count(row)); });
  fill([&](std::size_t row) {
    return std::exchange(
        untimed, untimed + (samples[SampleColumn::wall_us].has(row) ? 0 : samples.count(row)));
  });
  fill([&](std::size_t row) { return samples.count(row); });
  std::vector<std::array<std::int16_t, real_columns>> lost(size);
  for (std::size_t index = 0; index < real_columns; ++index) {
    const Numbers& numbers = samples.numbers[index];
    fill([&](std::size_t row) {
      if (numbers.has(row)) lost[row][index] = what_is_lost(numbers.at(row));
      return stored_real(numbers, row);
    });
  }
  fill([&](std::size_t row) { return samples[SampleColumn::failed].has(row); });
  fill([&](std::size_t row) {
    const bool is_exact = std::ranges::all_of(lost[row], std::logical_not());
    return std::string_view(reinterpret_cast<const char*>(lost[row].data()),
                            is_exact ? 0 : sizeof lost[row]);
  });
  fill([&](std::size_t row) { return samples.extra[row]; });
  fill([&](std::size_t row) { return more.flat[row]; });
  for (std::size_t code = 0; column != columns_.end(); ++code)
    fill([&](std::size_t row) { return more.codes[row][code]; });
  rows_ += size;
  text_bytes_ += size * (origin.name.size() + origin.labels.size()) + samples.extra.bytes();
}

void SampleBlock::move_to(RowEncoder& out) {
  if (rows_ == 0) return;
  out.put_length(columns_.size());
  out.put_length(std::exchange(rows_, 0));
  for (Column& column : columns_) {
    out(column.name, column.type).bytes += column.values.bytes;
    if (column.name == "seq_len") out.bytes += lengths_.bytes;
    column.values.bytes.clear();
  }
  lengths_.bytes.clear();
  text_bytes_ = 0;
}

}  // namespace latdb::cluster
