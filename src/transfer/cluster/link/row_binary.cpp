#include "src/transfer/cluster/link/row_binary.hpp"

#include "ext/base/error.hpp"

namespace latdb::cluster {

void RowEncoder::put(const Value& value) {
  using enum Value::Type;
  put(value.type());
  if (value.type() == integer) put(value.integer());
  if (value.type() == real) put(value.real());
  if (value.type() == text || value.type() == blob) put(value.text());
}

void RowDecoder::take(Value& value) {
  using enum Value::Type;
  const auto type = next<Value::Type>();
  value = type == integer ? Value(next<std::int64_t>())
          : type == real  ? Value(next<double>())
          : type == text  ? Value(next<std::string>())
          : type == blob  ? Value::blob(next<std::string>())
                          : Value();
}

std::size_t RowDecoder::take_length() {
  std::size_t length = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::size_t byte = next<std::uint8_t>();
    length |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return length;
}

std::string_view RowDecoder::take_split_bytes(std::size_t size) {
  joined_.clear();
  while (joined_.size() < size) {
    if (!has_more()) throw Error("the cluster's answer ends in the middle of a row");
    const std::string_view taken = rest_.substr(0, size - joined_.size());
    joined_ += taken;
    rest_.remove_prefix(taken.size());
  }
  return joined_;
}

}  // namespace latdb::cluster
