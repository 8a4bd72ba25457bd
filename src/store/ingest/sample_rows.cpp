#include "src/store/ingest/sample_rows.hpp"

#include <algorithm>

namespace latdb {
SampleRows::SampleRows(ColumnSet columns)
    : columns_(columns), width_(1 + static_cast<std::size_t>(std::popcount(columns))) {
  std::size_t next = 1;
  for (std::size_t column = 0; column < places_.size(); ++column) {
    places_[column] = holds(static_cast<Column>(column)) ? next++ : width_;
  }
}

void SampleRows::reserve(std::size_t bytes) {
  words_.resize(std::max(used_, bytes / sizeof(Word)) + 2 * width_);
  words_.prefer_huge_pages();  // Grouping by thousands of series writes all over it.
}

SampleRows SampleRows::take_grouped(std::span<std::uint32_t> places) {
  SampleRows grouped(columns_);
  grouped.reserve(used_ * sizeof(Word));
  const std::size_t width = width_;
  Word* const target = grouped.words_.begin();
  for (const Word *row = begin(), *const last = end(); row != last;) {
    Word* to = target + places[series_of(row)]++ * width;
    // Two at a time, since a plain loop would become a call.
    for (const Word* const next = row + width; row != next;) {
      *to++ = *row++;
      if (row != next) *to++ = *row++;
    }
  }
  grouped.used_ = std::exchange(used_, 0);
  grouped.texts_ = std::exchange(texts_, {});
  return grouped;
}

}  // namespace latdb
