#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ext/stats/numbers/number.hpp"

namespace latdb {

// An SQL value: what queries take and give, and what renderers print. A result may have millions,
// so it takes 16 bytes, and copies share their text.
class Value {
 public:
  enum class Type : std::uint8_t { null, integer, real, text, blob };

  Value() = default;
  template <std::integral Integer>
  Value(Integer integer) : content_(static_cast<std::int64_t>(integer)) {}
  Value(double real) : content_(real) {}
  Value(stats::Number number)
      : Value(number.is_integer() ? Value(number.as_integer()) : Value(number.as_real())) {}
  Value(std::string text);
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  static Value blob(std::string bytes);

  bool operator==(const Value& other) const {
    return type() == other.type() &&
           (type() >= Type::text ? text() == other.text() : content_ == other.content_);
  }
  Type type() const { return static_cast<Type>(content_.index()); }
  bool is_null() const { return type() == Type::null; }
  bool is_number() const { return type() == Type::integer || type() == Type::real; }

  // Each of these gives zero or nothing for a value of another type; real() also converts integers.
  std::int64_t integer() const { return type() == Type::integer ? std::get<1>(content_) : 0; }
  double real() const {
    return type() == Type::real ? std::get<2>(content_) : static_cast<double>(integer());
  }
  const std::string& text() const;  // Or a blob's bytes.

  std::optional<stats::Number> number() const {
    if (!is_number()) return std::nullopt;
    return type() == Type::integer ? stats::Number::integer(integer())
                                   : stats::Number::real(real());
  }

  // At full precision. A blob is hexadecimal, and NULL empty.
  std::string to_string() const;

 private:
  struct Bytes : boost::intrusive_ref_counter<Bytes> {
    explicit Bytes(std::string content) : bytes(std::move(content)) {}
    std::string bytes;
  };
  using SharedBytes = boost::intrusive_ptr<const Bytes>;

  std::variant<std::monostate, std::int64_t, double, SharedBytes, SharedBytes>
      content_;  // By Type.
};

using ColumnNames = std::vector<std::string>;

// Copies share their values.
class Row {
 public:
  Row(std::shared_ptr<const ColumnNames> columns, std::vector<Value> values);

  // Throws if there is no such column.
  const Value& operator[](std::string_view column) const;
  bool has(std::string_view column) const;
  const Value& at(std::size_t index) const;
  std::span<const Value> values() const { return {values_.get(), size_}; }

 private:
  std::shared_ptr<const ColumnNames> columns_;
  std::shared_ptr<Value[]> values_;
  std::size_t size_;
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
