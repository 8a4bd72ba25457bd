#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/stats/numbers/number.hpp"

namespace latdb {

// An SQL value: what queries take and give, and what renderers print.
class Value {
 public:
  enum class Type : std::uint8_t { null, integer, real, text, blob };

  Value() = default;
  template <std::integral Integer>
  Value(Integer integer) : type_(Type::integer), integer_(static_cast<std::int64_t>(integer)) {}
  Value(double real) : type_(Type::real), real_(real) {}
  Value(stats::Number number)
      : Value(number.is_integer() ? Value(number.as_integer()) : Value(number.as_real())) {}
  Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
  Value(std::string_view text) : type_(Type::text), text_(text) {}
  Value(const char* text) : type_(Type::text), text_(text) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  static Value blob(std::string bytes);

  bool operator==(const Value&) const = default;
  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }
  bool is_number() const { return type_ == Type::integer || type_ == Type::real; }

  // Each of these gives zero or nothing for a value of another type; real() also converts integers.
  std::int64_t integer() const { return integer_; }
  double real() const { return type_ == Type::integer ? static_cast<double>(integer_) : real_; }
  const std::string& text() const { return text_; }  // Or a blob's bytes.

  std::optional<stats::Number> number() const {
    if (!is_number()) return std::nullopt;
    return type_ == Type::integer ? stats::Number::integer(integer_) : stats::Number::real(real_);
  }

  // At full precision. A blob is hexadecimal, and NULL empty.
  std::string to_string() const;

 private:
  Type type_ = Type::null;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
};

using ColumnNames = std::vector<std::string>;

class Row {
 public:
  Row(std::shared_ptr<const ColumnNames> columns, std::vector<Value> values)
      : columns_(std::move(columns)), values_(std::move(values)) {}

  // Throws if there is no such column.
  const Value& operator[](std::string_view column) const;
  bool has(std::string_view column) const;
  const Value& at(std::size_t index) const { return values_.at(index); }
  std::span<const Value> values() const { return values_; }

 private:
  std::shared_ptr<const ColumnNames> columns_;
  std::vector<Value> values_;
};

// The result of a query.
struct Rows {
  ColumnNames columns;
  std::vector<Row> rows;

  auto begin() const { return rows.begin(); }
  auto end() const { return rows.end(); }
  bool empty() const { return rows.empty(); }
  std::size_t size() const { return rows.size(); }
};

}  // namespace latdb
