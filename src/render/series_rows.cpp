#include "src/render/series_rows.hpp"

#include <algorithm>

namespace latdb {

std::vector<std::span<const Row>> rows_by_series(const Rows& rows) {
  std::vector<std::span<const Row>> series;
  for (auto first = rows.begin(); first != rows.end();) {
    const Value& name = (*first)["name"];
    const Value& seq_len = (*first)["seq_len"];
    const Value& labels = (*first)["labels"];
    const auto end = std::find_if(first + 1, rows.end(), [&](const Row& row) {
      const Value& other_len = row["seq_len"];
      return other_len.type() != seq_len.type() || other_len.integer() != seq_len.integer() ||
             row["name"].text() != name.text() || row["labels"].text() != labels.text();
    });
    series.emplace_back(first, end);
    first = end;
  }
  return series;
}

}  // namespace latdb
