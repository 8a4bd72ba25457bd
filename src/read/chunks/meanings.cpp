#include "src/read/chunks/meanings.hpp"

namespace latdb {

Meanings::Index Meanings::index_of(const SampleBuilder& builder) {
  const SeriesKey& series = builder.key;
  const bool has_failed = builder.sample.failed;
  const std::array<std::int64_t, 3> numbers{
      series.seq_len.value_or(0), std::ssize(series.name),
      static_cast<int>(series.kind) * 4 + (series.seq_len ? 2 : 0) + (has_failed ? 1 : 0)};
  key_.assign(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
  (key_ += series.name) += series.labels;
  for (const std::string* const status : builder.unknown_statuses()) (key_ += '\xff') += *status;
  const Index index = keys_.number_of(key_);
  if (index < all_.size()) return index;
  all_.push_back({std::string(series.name),
                  series.seq_len,
                  std::string(series.labels),
                  series.kind,
                  has_failed,
                  {}});
  for (const std::string* const status : builder.unknown_statuses())
    all_.back().unknown_statuses.push_back(*status);
  return index;
}

}  // namespace latdb
