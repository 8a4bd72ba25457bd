#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ext/base/rows.hpp"

namespace latdb {

// A piece of JSON, put together from smaller ones. The default is null.
class JsonText {
 public:
  JsonText() = default;
  // Numbers keep their full precision. Infinity is null. Text loses its secrets.
  JsonText(const Value& value);
  JsonText(stats::Number number);
  JsonText(const std::vector<JsonText>& items);
  // Members that are null are left out.
  static JsonText object(const std::vector<std::pair<std::string_view, JsonText>>& members);
  // These columns' values.
  static std::vector<JsonText> cells(const Row& row, std::span<const std::string_view> columns);

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "null";
};

using JsonItems = std::vector<JsonText>;

}  // namespace latdb
