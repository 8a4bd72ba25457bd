#include "src/blocks/column_coding.hpp"

#include <algorithm>
#include <cmath>

#include "ext/stats/numbers/decimal.hpp"
#include "src/blocks/planes.hpp"
#include "src/input/cells/decimal.hpp"

namespace latdb {
namespace {

using stats::BlobKind;
using stats::BlobReader;
using stats::BlobWriter;

// In place of a number of decimal places: the values are stored as they are in memory.
constexpr std::size_t unscaled = FieldColumn::most_places + 1;
constexpr std::size_t most_number_places = 9;

std::span<std::uint8_t> as_marks(std::vector<Numbers::Kind>& kinds) {
  return {reinterpret_cast<std::uint8_t*>(kinds.data()), kinds.size()};
}

Number number_of_key(std::int64_t key, double power) {
  return Number::narrowest(static_cast<double>(key) / power);
}

// Fills `keys` with the values times 10^places. Returns false if one would not come back the same.
bool scale_numbers(const Numbers& numbers, std::size_t places, std::vector<std::int64_t>& keys) {
  const double power = stats::exact_powers_of_ten[places];
  keys.clear();
  for (std::size_t row = 0; row < numbers.kinds.size(); ++row) {
    if (numbers.kinds[row] == Numbers::null) continue;
    const Number value = numbers.at(row);
    const double scaled = value.as_real() * power;
    if (!(std::abs(scaled) < 0x1p52)) return false;
    keys.push_back(static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled)));
    const Number back = number_of_key(keys.back(), power);
    if (back.is_integer() != value.is_integer() || back.bits() != value.bits()) return false;
  }
  return true;
}

// Moves the values of the rows that `holds` from the front of `values` to those rows.
template <typename Holds>
void spread_out(std::vector<std::int64_t>& values, std::size_t size, Holds holds) {
  std::size_t left = values.size();
  values.resize(size);
  for (std::size_t row = size; left < row;) {
    --row;
    values[row] = holds(row) ? values[--left] : 0;
  }
}

// Strings lose their quotes, which would cost an id a ninth more. A length's low bit says so.
void write_tokens(BlobWriter& writer, const Texts& tokens) {
  std::vector<std::int64_t> lengths(tokens.size());
  std::string bytes;
  bytes.reserve(tokens.bytes());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const bool is_quoted = token.size() >= 2 && token.front() == '"' && token.back() == '"';
    const std::string_view inner = is_quoted ? token.substr(1, token.size() - 2) : token;
    lengths[i] = std::ssize(inner) * 2 + (is_quoted ? 1 : 0);
    bytes += inner;
  }
  writer.varint(tokens.size());
  write_integers(writer, lengths);
  write_compressed(writer, bytes);
}

Texts read_tokens(BlobReader& reader, std::size_t most) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  const std::vector<std::int64_t> lengths = read_integers(reader, reader.varint(most));
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    reader.require(length > 0 && length / 2 <= most_bytes - total);
    total += length / 2;
  }
  const std::string bytes = read_compressed(reader, static_cast<std::size_t>(total));
  Texts tokens;
  std::string quoted;
  std::string_view rest = bytes;
  for (const std::int64_t length : lengths) {
    const std::string_view inner = rest.substr(0, static_cast<std::size_t>(length / 2));
    rest.remove_prefix(inner.size());
    tokens.push(length % 2 == 0 ? inner : ((quoted = '"') += inner) += '"');
  }
  return tokens;
}

// The field's decimals, all with `places` places unless that is `unscaled`. Nothing on overflow.
std::optional<std::vector<std::int64_t>> scale_decimals(const FieldColumn& field,
                                                        std::size_t places) {
  std::vector<std::int64_t> keys;
  keys.reserve(field.size());
  for (std::size_t row = 0; row < field.size(); ++row) {
    if (!field.is_decimal(row)) continue;
    const std::size_t added = places == unscaled ? 0 : places - field.places(row);
    if (__builtin_mul_overflow(field.values[row], whole_powers_of_ten[added],
                               &keys.emplace_back())) {
      return std::nullopt;
    }
  }
  return keys;
}

}  // namespace

std::string encode_numbers(Numbers numbers, std::size_t size) {
  numbers.resize(size);
  std::vector<std::int64_t> keys;
  std::size_t places = unscaled;
  if (std::memchr(numbers.kinds.data(), Numbers::real, size) != nullptr) {
    keys.reserve(size);
    for (places = 1; places != unscaled && !scale_numbers(numbers, places, keys);) {
      places = places == most_number_places ? unscaled : places + 1;
    }
  }
  if (places != unscaled) {
    std::ranges::replace(numbers.kinds, Numbers::integer, Numbers::real);
  } else {
    keys = std::move(numbers.bits);
    if (std::memchr(numbers.kinds.data(), Numbers::null, size) != nullptr) {
      std::size_t kept = 0;
      for (std::size_t row = 0; row < size; ++row) {
        if (numbers.has(row)) keys[kept++] = keys[row];
      }
      keys.resize(kept);
    }
  }
  BlobWriter writer;
  writer.varint(places);
  write_marks(writer, as_marks(numbers.kinds));
  writer.varint(keys.size());
  write_integers(writer, keys);
  return std::move(writer).unsealed();
}

Numbers decode_numbers(std::string_view bytes, std::size_t size) {
  BlobReader reader = BlobReader::within(bytes, BlobKind::block);
  const std::size_t places = reader.varint(unscaled);
  Numbers numbers;
  numbers.kinds.resize(size);
  read_marks(reader, as_marks(numbers.kinds), Numbers::real);
  numbers.bits = read_integers(reader, reader.varint(size));
  reader.require_end();
  reader.require(std::ssize(numbers.kinds) - std::ranges::count(numbers.kinds, Numbers::null) ==
                 std::ssize(numbers.bits));
  spread_out(numbers.bits, size, [&](std::size_t row) { return numbers.has(row); });
  if (std::memchr(numbers.kinds.data(), Numbers::real, size) == nullptr) return numbers;
  const double power = stats::exact_powers_of_ten[places];
  for (std::size_t row = 0; row < size; ++row) {
    if (numbers.kinds[row] != Numbers::real) continue;
    if (places != unscaled) numbers.set(row, number_of_key(numbers.bits[row], power));
    reader.require(std::isfinite(numbers.at(row).as_real()));
  }
  return numbers;
}

std::string encode_field(const FieldColumn& field) {
  std::vector<std::int64_t> indexes;
  std::vector<std::int64_t> keys;
  std::size_t places = 0;
  if (field.tokens.size() > 0) {
    indexes.reserve(field.size());
    for (std::size_t row = 0; row < field.size(); ++row) {
      if (field.forms[row] == FieldColumn::token) indexes.push_back(field.values[row]);
    }
  }
  if (const std::uint8_t longest = std::ranges::max(field.forms); longest >= FieldColumn::decimal) {
    places = longest - std::size_t{FieldColumn::decimal};
    auto scaled = scale_decimals(field, places);
    if (!scaled) scaled = scale_decimals(field, places = unscaled);
    keys = std::move(scaled).value_or(keys);
  }
  BlobWriter writer;
  writer.varint(places);
  write_marks(writer, field.forms);
  write_tokens(writer, field.tokens);
  write_integers(writer, indexes);
  write_integers(writer, keys);
  return std::move(writer).unsealed();
}

FieldColumn decode_field(std::string_view bytes, std::size_t size) {
  BlobReader reader = BlobReader::within(bytes, BlobKind::block);
  const std::size_t places = reader.varint(unscaled);
  FieldColumn field;
  field.forms.resize(size);
  read_marks(
      reader, field.forms,
      static_cast<std::uint8_t>(FieldColumn::decimal + std::min(places, FieldColumn::most_places)));
  field.tokens = read_tokens(reader, size);
  const auto count = [&](FieldColumn::Form form) {
    return static_cast<std::size_t>(std::ranges::count(field.forms, form));
  };
  std::vector<std::int64_t> indexes = read_integers(reader, count(FieldColumn::token));
  std::uint64_t last_index = 0;
  for (const std::int64_t index : indexes) {
    last_index = std::max(last_index, static_cast<std::uint64_t>(index));
  }
  reader.require(indexes.empty() || last_index < field.tokens.size());
  const std::size_t decimals =
      indexes.size() == size ? 0 : size - indexes.size() - count(FieldColumn::absent);
  const std::vector<std::int64_t> keys = read_integers(reader, decimals);
  reader.require_end();

  field.values = std::move(indexes);
  spread_out(field.values, size,
             [&](std::size_t row) { return field.forms[row] == FieldColumn::token; });
  auto key = keys.begin();
  for (std::size_t row = 0; key != keys.end(); ++row) {
    if (!field.is_decimal(row)) continue;
    const std::size_t added = places == unscaled ? 0 : places - field.places(row);
    field.values[row] =
        added == 0 ? *key : *key / static_cast<std::int64_t>(whole_powers_of_ten[added]);
    ++key;
  }
  return field;
}

}  // namespace latdb
