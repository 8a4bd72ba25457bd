#include "ext/columns/column_coding.hpp"

#include <algorithm>
#include <cmath>

#include "ext/columns/planes.hpp"
#include "ext/stats/numbers/decimal.hpp"
#include "ext/values/decimal.hpp"

namespace latdb {
namespace {

using stats::BlobKind;
using stats::BlobReader;
using stats::BlobWriter;

// In place of a number of decimal places: the values are stored as they are in memory.
constexpr std::size_t unscaled = FieldColumn::most_places + 1;
constexpr std::size_t most_number_places = 9;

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

// Counts in bytes for as long as they last, which takes an eighth of the time.
std::size_t count_marks(std::span<const std::uint8_t> marks, std::uint8_t wanted) {
  std::size_t total = 0;
  for (std::size_t size = 0; !marks.empty(); marks = marks.subspan(size)) {
    size = std::min<std::size_t>(marks.size(), 240);
    std::uint8_t count = 0;
    for (const std::uint8_t mark : marks.first(size))
      count = static_cast<std::uint8_t>(count + (mark == wanted ? 1 : 0));
    total += count;
  }
  return total;
}

// Gives `values` to the rows whose marks it `holds`, in order.
template <typename Holds>
void spread_out(std::vector<std::int64_t> values, std::span<const std::uint8_t> marks,
                std::vector<std::int64_t>& rows, Holds holds) {
  if (values.size() == marks.size()) return void(rows = std::move(values));
  rows.resize(marks.size());
  std::size_t row = 0;
  for (const std::int64_t value : values) {
    while (!holds(marks[row])) ++row;
    rows[row++] = value;
  }
}

// Strings lose their quotes, which would cost an id a ninth more. A length's low bit says so.
void write_tokens(BlobWriter& writer, const Texts& tokens) {
  std::vector<std::int64_t> lengths(tokens.size());
  std::string bytes(tokens.bytes(), '\0');
  char* end = bytes.data();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const bool is_quoted = token.size() >= 2 && token.front() == '"' && token.back() == '"';
    const std::string_view inner = is_quoted ? token.substr(1, token.size() - 2) : token;
    lengths[i] = std::ssize(inner) * 2 + (is_quoted ? 1 : 0);
    end = copy_text(inner, end);
  }
  writer.varint(tokens.size());
  write_integers(writer, lengths);
  write_compressed(writer, {bytes.data(), end});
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
  tokens.reserve(lengths.size(), bytes.size() + 2 * lengths.size());
  std::string_view rest = bytes;
  for (const std::int64_t length : lengths) {
    const std::string_view inner = rest.substr(0, static_cast<std::size_t>(length / 2));
    rest.remove_prefix(inner.size());
    const std::string_view quote = length % 2 == 0 ? "" : "\"";
    char* const start = tokens.start_text(inner.size() + 2);
    tokens.end_text(copy_text(quote, copy_text(inner, copy_text(quote, start))));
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
  write_marks(writer, numbers.kinds);
  write_integers(writer, keys);
  return std::move(writer).unsealed();
}

Numbers decode_numbers(std::string_view bytes, std::size_t size) {
  BlobReader reader = BlobReader::within(bytes, BlobKind::block);
  const std::size_t places = reader.varint(unscaled);
  Numbers numbers;
  numbers.kinds.resize(size);
  read_marks(reader, numbers.kinds, Numbers::real);
  spread_out(read_integers(reader, size - count_marks(numbers.kinds, Numbers::null)), numbers.kinds,
             numbers.bits, [](Numbers::Kind kind) { return kind != Numbers::null; });
  reader.require_end();
  if (count_marks(numbers.kinds, Numbers::real) == 0) return numbers;
  const double power = stats::exact_powers_of_ten[places];
  Numbers::Kind* const kinds = numbers.kinds.data();
  std::int64_t* const bits = numbers.bits.data();
  for (std::size_t row = 0; row < size; ++row) {
    if (kinds[row] != Numbers::real) continue;
    if (places == unscaled) {
      reader.require(std::isfinite(std::bit_cast<double>(bits[row])));
    } else {
      const Number value = number_of_key(bits[row], power);
      bits[row] = value.bits();
      kinds[row] = value.is_integer() ? Numbers::integer : Numbers::real;
    }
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
  write_tokens(writer, field.tokens.texts());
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
  field.tokens = TextNumbering(read_tokens(reader, size));
  const std::size_t tokens = count_marks(field.forms, FieldColumn::token);
  std::vector<std::int64_t> indexes = read_integers(reader, tokens);
  // The top bit is set if an index is negative or past the last token.
  std::uint64_t outside = 0;
  const std::uint64_t last = field.tokens.size() - 1;
  for (const std::int64_t index : indexes)
    outside |= static_cast<std::uint64_t>(index) | (last - static_cast<std::uint64_t>(index));
  reader.require(outside >> 63 == 0);
  std::vector<std::int64_t> keys =
      read_integers(reader, size - tokens - count_marks(field.forms, FieldColumn::absent));
  reader.require_end();

  const auto full_form = static_cast<std::uint8_t>(FieldColumn::decimal + places);
  const bool has_shorter = places != unscaled && count_marks(field.forms, full_form) < keys.size();
  if (tokens > 0) {
    spread_out(std::move(indexes), field.forms, field.values,
               [](std::uint8_t form) { return form == FieldColumn::token; });
  }
  spread_out(std::move(keys), field.forms, field.values,
             [](std::uint8_t form) { return form >= FieldColumn::decimal; });
  for (std::size_t row = 0; has_shorter && row < size; ++row) {
    if (!field.is_decimal(row) || field.forms[row] == full_form) continue;
    field.values[row] /= static_cast<std::int64_t>(whole_powers_of_ten[places - field.places(row)]);
  }
  return field;
}

}  // namespace latdb
