#include "src/render/series_rows.hpp"

#include <algorithm>

namespace latdb {

std::string series_identity(std::string_view name, std::string_view seq_len,
                            std::string_view labels) {
  std::string identity;
  identity.reserve(seq_len.size() + 1 + labels.size() + name.size());
  return std::move((((identity += seq_len) += ':') += labels) += name);
}

std::string series_identity(const Row& row) {
  return series_identity(row["name"].text(), row["seq_len"].to_string(), row["labels"].text());
}

bool is_same_series(const Row& one, const Row& other) {
  const Value& seq_len = one["seq_len"];
  const Value& other_len = other["seq_len"];
  return seq_len.type() == other_len.type() && seq_len.integer() == other_len.integer() &&
         one["name"].text() == other["name"].text() &&
         one["labels"].text() == other["labels"].text();
}

std::vector<std::span<const Row>> rows_by_series(const Rows& rows) {
  std::vector<std::span<const Row>> series;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if_not(first + 1, rows.end(),
                                      [&](const Row& row) { return is_same_series(*first, row); });
    series.emplace_back(first, end);
    first = end;
  }
  return series;
}

}  // namespace latdb
