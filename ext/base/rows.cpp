#include "ext/base/rows.hpp"

#include <algorithm>
#include <cmath>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {

Value::Value(std::string text) : content_(std::in_place_index<3>, new Bytes(std::move(text))) {}

Value Value::blob(std::string bytes) {
  Value value;
  value.content_.emplace<4>(new Bytes(std::move(bytes)));
  return value;
}

const std::string& Value::text() const {
  static const std::string none;
  const SharedBytes* const shared =
      type() == Type::text ? std::get_if<3>(&content_) : std::get_if<4>(&content_);
  return shared != nullptr && *shared ? (*shared)->bytes : none;
}

std::string Value::to_string() const {
  if (type() == Type::real && std::isinf(real())) return real() > 0 ? "Inf" : "-Inf";
  if (const std::optional<Number> amount = number()) return number_text(*amount);
  if (type() != Type::blob) return text();
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string hex;
  for (const char byte : text()) {
    hex += digits[static_cast<unsigned char>(byte) >> 4U];
    hex += digits[static_cast<unsigned char>(byte) & 15U];
  }
  return hex;
}

Row::Row(std::shared_ptr<const ColumnNames> columns, std::vector<Value> values)
    : columns_(std::move(columns)),
      values_(std::make_shared<Value[]>(values.size())),
      size_(values.size()) {
  std::ranges::move(values, values_.get());
}

const Value& Row::at(std::size_t index) const {
  if (index >= size_) throw std::out_of_range("a row lacks a column");
  return values()[index];
}

const Value& Row::operator[](std::string_view column) const {
  const auto found = std::find(columns_->begin(), columns_->end(), column);
  if (found == columns_->end()) {
    throw Error("a view lacks the column {}; latdb check --repair restores the views", column);
  }
  return values()[static_cast<std::size_t>(found - columns_->begin())];
}

bool Row::has(std::string_view column) const { return std::ranges::count(*columns_, column) > 0; }

}  // namespace latdb
