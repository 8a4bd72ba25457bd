#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as locales spell them. Whichever of the point and the comma is not the decimal mark may
// group digits, and so may a space, an apostrophe or an underscore.
namespace latdb {

enum class DecimalMark : std::uint8_t { unknown, point, comma };

// As --decimal-mark takes it. Empty if unknown.
constexpr std::string_view decimal_mark_name(DecimalMark mark) {
  return mark == DecimalMark::point ? "point" : mark == DecimalMark::comma ? "comma" : "";
}

// `text` without grouping and with a decimal point, if it is a number or a duration under `mark`:
// "1.234,5 ms" gives "1234.5 ms".
std::optional<std::string> plainly_spelled(std::string_view text, DecimalMark mark);

// The mark under which `text` is a number or a duration, if only one will do: not so for "1,234".
DecimalMark decimal_mark_shown_by(std::string_view text);

// Whether `text` is a number or a duration under either mark.
bool spells_quantity(std::string_view text);

}  // namespace latdb
