#pragma once

// ClickHouse's RowBinary: numbers as they lie in a little-endian memory, and strings and arrays
// after their length. A struct takes part by listing its members in `members(io)`.

#include <bit>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "ext/base/rows.hpp"

namespace latdb::cluster {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class RowEncoder {
 public:
  template <typename... T>
  RowEncoder& operator()(const T&... values) {
    (put(values), ...);
    return *this;
  }
  // These two write a column of so many rows.
  void fill(std::size_t rows, const auto& value_at) {
    using T = decltype(value_at(0));
    if constexpr (Plain<T>) {
      bytes.resize(bytes.size() + rows * sizeof(T));
      char* const out = bytes.data() + bytes.size() - rows * sizeof(T);
      for (std::size_t row = 0; row < rows; ++row) {
        const T value = value_at(row);
        std::memcpy(out + row * sizeof(T), &value, sizeof(T));
      }
    } else {
      for (std::size_t row = 0; row < rows; ++row) put(value_at(row));
    }
  }
  void repeat(const auto& value, std::size_t rows) {
    const std::size_t start = bytes.size();
    if (rows > 0) put(value);
    for (const std::size_t end = start + rows * (bytes.size() - start); bytes.size() < end;)
      bytes.append(bytes, start, std::min(bytes.size() - start, end - bytes.size()));
  }
  void put_length(std::size_t length) {
    for (; length >= 0x80; length >>= 7) bytes += static_cast<char>(length | 0x80);
    bytes += static_cast<char>(length);
  }

  std::string bytes;

 private:
  template <Plain T>
  void put(const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void put(std::string_view text) {
    put_length(text.size());
    bytes += text;
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const Value& value);
  template <typename T>
  void put(const std::vector<T>& items) {
    put(std::span(items));
  }
  template <typename T>
  void put(std::span<const T> items) {
    put_length(items.size());
    for (const T& item : items) put(item);
  }
  template <typename T>
  requires requires(T record, RowEncoder io) { record.members(io); }
  void put(const T& record) { const_cast<T&>(record).members(*this); }
};

// Throws where the bytes end within a value.
class RowDecoder {
 public:
  // `more` gives the next bytes, which last until its next call, and nothing at the end.
  explicit RowDecoder(std::function<std::string_view()> more) : more_(std::move(more)) {}
  explicit RowDecoder(std::string_view bytes) : rest_(bytes) {}

  bool has_more() { return !rest_.empty() || (more_ && !(rest_ = more_()).empty()); }

  template <typename... T>
  RowDecoder& operator()(T&... values) {
    (take(values), ...);
    return *this;
  }
  template <typename T>
  T next() {
    T value{};
    take(value);
    return value;
  }

 private:
  template <Plain T>
  void take(T& value) {
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
  }
  void take(bool& value) { value = next<std::uint8_t>() != 0; }
  void take(std::string& text) { text = take_bytes(take_length()); }
  void take(Value& value);
  template <typename First, typename Second>
  void take(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T>
  void take(std::vector<T>& items) {
    items.clear();
    for (std::size_t left = take_length(); left > 0; --left) take(items.emplace_back());
  }
  template <typename T>
  requires requires(T record, RowDecoder io) { record.members(io); }
  void take(T& record) { record.members(*this); }
  std::size_t take_length();
  std::string_view take_bytes(std::size_t size) {
    if (size > rest_.size()) [[unlikely]]
      return take_split_bytes(size);
    rest_.remove_prefix(size);
    return {rest_.data() - size, size};
  }
  std::string_view take_split_bytes(std::size_t size);

  std::function<std::string_view()> more_;
  std::string_view rest_;
  std::string joined_;
};

}  // namespace latdb::cluster
