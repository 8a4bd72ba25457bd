#include "src/read/sink.hpp"

#include "ext/columns/extra.hpp"

namespace latdb {

void append_sample(Columns& batch, const Sample& sample) {
  const std::size_t row = batch.row_count++;
  for_each_number(sample, [&](SampleColumn column, std::optional<Number> number) {
    if (number) batch[column].extend_to(row, *number);
  });
  if (!sample.extra.empty()) {
    batch.extra.pad_to(row);
    batch.extra.push(sample.extra);
  }
  if (sample.count == 1) return;
  batch.counts.resize(row, 1);
  batch.counts.push_back(sample.count);
}

Sample sample_in_row(const Columns& batch, std::size_t row) {
  using enum SampleColumn;
  Sample sample;
  sample.wall_us = batch[wall_us].find(row);
  sample.kernel_us = batch[kernel_us].find(row);
  sample.mem_read = batch[mem_read].find(row);
  sample.mem_write = batch[mem_write].find(row);
  if (batch[sample_id].has(row)) sample.sample_id = batch[sample_id].at(row).as_integer();
  if (batch[ts].has(row)) sample.ts = batch[ts].at(row).as_real();
  sample.failed = batch[failed].has(row);
  sample.extra = batch.extra[row];
  sample.count = batch.count(row);
  return sample;
}

void Sink::add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows) {
  Columns chosen = batch.at_rows(rows);
  chosen.extra = printed_extra(chosen);
  for (std::size_t row = 0; row < chosen.size(); ++row)
    add(series[row], sample_in_row(chosen, row));
}

}  // namespace latdb
