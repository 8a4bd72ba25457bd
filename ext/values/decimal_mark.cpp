#include "ext/values/decimal_mark.hpp"

#include <algorithm>

#include "ext/values/quantity.hpp"

namespace latdb {
namespace {

std::string_view leading_digits(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), is_digit)};
}

// What `text` starts with, if that may stand between groups of digits and a digit follows it.
std::string_view group_separator_at(std::string_view text, std::string_view other_mark) {
  using namespace std::string_view_literals;
  for (const std::string_view separator :
       {other_mark, " "sv, "'"sv, "_"sv, "\u00a0"sv, "\u202f"sv, "\u2009"sv, "\u2019"sv}) {
    if (text.starts_with(separator) && !leading_digits(text.substr(separator.size())).empty()) {
      return separator;
    }
  }
  return {};
}

// Moves the groups that follow the `first` from `rest` to `plain`. They have three digits each,
// but for the pairs of India's 12,34,567.
bool move_groups(std::string_view first, std::string_view separator, std::string_view& rest,
                 std::string& plain) {
  if (first.empty() || first.size() > 3 || first.front() == '0') return false;
  std::size_t last_size = 0;
  while (rest.starts_with(separator)) {
    const std::string_view group = leading_digits(rest.substr(separator.size()));
    if (group.empty()) break;
    const bool is_pair = group.size() == 2 && separator == "," && last_size != 3;
    if (group.size() != 3 && !is_pair) return false;
    plain += group;
    last_size = group.size();
    rest.remove_prefix(separator.size() + group.size());
  }
  return last_size == 3 && !starts_with_one_of(rest, "eE");
}

}  // namespace

std::optional<std::string> plainly_spelled(std::string_view text, DecimalMark mark) {
  const std::string_view other_mark = mark == DecimalMark::comma ? "." : ",";
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::string_view first = leading_digits(text.substr(sign));
  std::string plain(text.substr(0, sign + first.size()));
  text.remove_prefix(plain.size());
  const std::string_view separator = group_separator_at(text, other_mark);
  if (!separator.empty() && !move_groups(first, separator, text, plain)) return std::nullopt;
  if (text.find(other_mark) != std::string_view::npos) return std::nullopt;
  plain += text;
  std::replace(plain.begin(), plain.end(), ',', '.');
  if (!parse_duration(plain, Unit::us)) return std::nullopt;
  return plain;
}

DecimalMark decimal_mark_shown_by(std::string_view text) {
  const bool with_point = plainly_spelled(text, DecimalMark::point).has_value();
  if (with_point == plainly_spelled(text, DecimalMark::comma).has_value()) {
    return DecimalMark::unknown;
  }
  return with_point ? DecimalMark::point : DecimalMark::comma;
}

bool spells_quantity(std::string_view text) {
  return !text.empty() && !is_letter(text.front()) &&
         (plainly_spelled(text, DecimalMark::point) || plainly_spelled(text, DecimalMark::comma));
}

}  // namespace latdb
