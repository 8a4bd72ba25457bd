#include "ext/base/rows.hpp"

#include <algorithm>
#include <cmath>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {

Value Value::blob(std::string bytes) {
  Value value(std::move(bytes));
  value.type_ = Type::blob;
  return value;
}

std::string Value::to_string() const {
  if (type_ == Type::integer) return number_text(Number::integer(integer_));
  if (type_ == Type::real && std::isinf(real_)) return real_ > 0 ? "Inf" : "-Inf";
  if (type_ == Type::real) return number_text(Number::real(real_));
  if (type_ != Type::blob) return text_;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string hex;
  for (const char byte : text_) {
    hex += digits[static_cast<unsigned char>(byte) >> 4U];
    hex += digits[static_cast<unsigned char>(byte) & 15U];
  }
  return hex;
}

const Value& Row::operator[](std::string_view column) const {
  const auto found = std::find(columns_->begin(), columns_->end(), column);
  if (found == columns_->end()) {
    throw Error("a view lacks the column {}; latdb check --repair restores the views", column);
  }
  return values_[static_cast<std::size_t>(found - columns_->begin())];
}

bool Row::has(std::string_view column) const { return std::ranges::count(*columns_, column) > 0; }

}  // namespace latdb
