#pragma once

#include "ext/values/cell.hpp"

namespace latdb {

// Digits with at most one point between them, and no zero to spare in front: the numbers that are
// spelled alike in every format. There are few enough that JSON's parser would not round them.
struct PlainDecimal {
  Decimal decimal() const { return {.digits = digits, .exponent = -static_cast<int>(places)}; }

  std::uint64_t digits = 0;
  unsigned places = 0;
};

// A cell as the file spells it, even if it is a number. Eight bytes after its text can be read.
struct RawCell {
  std::string_view text() const { return {data, size}; }
  Cell cell() const;

  // Most cells of a large file are such numbers, so it takes a short one without a loop.
  [[gnu::always_inline]] bool read(PlainDecimal& number) const {
    if (size - 1 >= 8) return read_long(number);
    std::uint64_t word = word_at(data) ^ 0x3030303030303030;
    if (size > 1 && (word & 0xff) == 0 && data[1] != '.') return false;
    const unsigned unused_bits = 64 - 8 * size;
    word <<= unused_bits;
    number.places = 0;
    // Adding 0x76 sets the top bit of any byte from 10 up.
    if (const std::uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080) {
      const auto shift = static_cast<unsigned>(std::countr_zero(others)) - 7;
      if ((others & (others - 1)) != 0 || (word >> shift & 0xff) != ('.' ^ '0') || shift == 56 ||
          shift == unused_bits)
        return false;
      number.places = 7 - shift / 8;
      word = (word & ~std::uint64_t{0xff} << shift) | (word & ~(UINT64_MAX << shift)) << 8;
    }
    number.digits = value_of_digits(word);
    return true;
  }
  bool read_long(PlainDecimal& number) const;

  const char* data = "";
  std::uint32_t size = 0;
  Cell::Kind kind = Cell::Kind::text;
};

// The kind of `text`, if JSON's parser would take it as it stands for a number or a word.
std::optional<Cell::Kind> kind_of_json_scalar(std::string_view text);

}  // namespace latdb
