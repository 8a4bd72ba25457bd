#include "src/store/ingest/block_builder.hpp"

#include <numeric>

#include "ext/base/limits.hpp"
#include "src/store/blocks.hpp"

namespace latdb {
namespace {

// Past this, all open blocks are closed, however short.
constexpr std::size_t most_bytes_in_open_blocks = 64 * limits::mebibyte;
// A cache opens a block for a series with at least one in this many of a batch's samples.
constexpr std::int64_t least_cached_share = 1024;

void append_numbers(Numbers& numbers, std::size_t place, const SampleRows& rows,
                    const SampleRows::Word* row, std::size_t count, SampleRows::Column column) {
  numbers.resize(place + count);
  Numbers::Kind* const kinds = numbers.kinds.data() + place;
  std::int64_t* const bits = numbers.bits.data() + place;
  const std::size_t width = rows.width();
  const std::size_t word = rows.place_of(column);
  for (std::size_t i = 0; i < count; ++i, row += width) {
    const bool has = SampleRows::has(row, column);
    const bool is_real = SampleRows::is_real(row, column);
    bits[i] = has ? row[word] : 0;
    kinds[i] = !has ? Numbers::null : is_real ? Numbers::real : Numbers::integer;
  }
}

// Appends up to `count` rows, and returns how many there was room for.
std::size_t append_rows(Samples& samples, const SampleRows& rows, const SampleRows::Word* first,
                        std::size_t count) {
  const std::size_t place = samples.size();
  count = std::min(count, Samples::full_size - place);
  for (std::size_t i = 0; i < count && rows.holds(SampleRows::extra); ++i) {
    const SampleRows::Word* const row = first + i * rows.width();
    if (!SampleRows::has(row, SampleRows::extra)) continue;
    samples.extra.pad_to(place + i);
    samples.extra.push(rows.extra_text(row));
    if (samples.is_full()) count = i + 1;
  }
  static_assert(std::ranges::equal(sample_column_names,
                                   std::span(SampleRows::column_names).first(SampleRows::extra)));
  for (std::size_t i = 0; i < samples.numbers.size(); ++i) {
    const auto column = static_cast<SampleRows::Column>(i);
    if (rows.holds(column)) append_numbers(samples.numbers[i], place, rows, first, count, column);
  }
  if (rows.holds(SampleRows::count)) {
    samples.counts.resize(place, 1);
    for (std::size_t i = 0; i < count; ++i)
      samples.counts.push_back(rows.count_of(first + i * rows.width()));
  }
  samples.ids.resize(place + count);
  return count;
}

std::size_t bytes_of(const Samples& samples) {
  std::size_t bytes = (samples.size() + samples.counts.size()) * sizeof(std::int64_t) +
                      samples.extra.bytes() + samples.extra.size() * sizeof(std::size_t);
  for (const Numbers& numbers : samples.numbers)
    bytes += numbers.kinds.size() * (1 + sizeof(std::int64_t));
  return bytes;
}

}  // namespace

BlockBuilder::BlockBuilder(BlockUse use)
    : use_(use),
      workers_([this](Batch::Block& block) { finished_.push_back(std::move(block)); },
               Workers<Batch::Block>::Priority::background) {}

void BlockBuilder::add(Batch& batch) {
  const SampleRows& rows = batch.rows;
  const SampleRows::Word* row = rows.begin();
  const std::int64_t total = (rows.end() - row) / static_cast<std::int64_t>(rows.width());
  for (const Batch::Segment& segment : batch.segments) {
    if (segment.series >= series_.size()) series_.resize(segment.series + std::size_t{1});
    const Series& series = series_[segment.series];
    if (use_ == BlockUse::packed || series.open || series.has_block ||
        segment.count * least_cached_share >= total) {
      add_segment(rows, row, segment);
    }
    rows_seen_ += segment.count;
    row += static_cast<std::size_t>(segment.count) * rows.width();
  }
  if (bytes_held_ > most_bytes_in_open_blocks) close_all();
  hand_over(batch);
}

void BlockBuilder::add_segment(const SampleRows& rows, const SampleRows::Word* first,
                               const Batch::Segment& segment) {
  const auto count = static_cast<std::size_t>(segment.count);
  std::unique_ptr<Samples>& open = series_[segment.series].open;
  for (std::size_t done = 0; done < count;) {
    if (!open) open = std::make_unique<Samples>();
    bytes_held_ -= bytes_of(*open);
    const std::size_t taken = append_rows(*open, rows, first + done * rows.width(), count - done);
    const std::span ids = std::span(open->ids).last(taken);
    std::iota(ids.begin(), ids.end(), rows_seen_ + static_cast<std::int64_t>(done) + 1);
    bytes_held_ += bytes_of(*open);
    done += taken;
    if (open->is_full()) close(segment.series);
  }
}

void BlockBuilder::close(SeriesId id) {
  Series& series = series_[id];
  Samples samples = std::move(*std::exchange(series.open, nullptr));
  bytes_held_ -= bytes_of(samples);
  series.has_block |= use_ == BlockUse::packed || samples.size() >= least_cached_samples;
  if (!series.has_block) return;
  // Without rows, a block's ids can be consecutive.
  for (std::size_t row = 0; use_ == BlockUse::packed && row < samples.size(); ++row)
    samples.ids[row] = std::exchange(samples_closed_, samples_closed_ + samples.count(row)) + 1;
  const std::size_t weight = samples.weight();
  workers_.add(
      [id, use = use_, held = std::move(samples)]() mutable {
        return Batch::Block{id, encode_block(std::move(held), use)};
      },
      weight);
}

void BlockBuilder::close_all() {
  for (SeriesId id = 0; id < series_.size(); ++id) {
    if (series_[id].open) close(id);
  }
}

void BlockBuilder::hand_over(Batch& batch) {
  batch.blocks = std::exchange(finished_, {});
  for (const Batch::Block& block : batch.blocks) batch.bytes += block.stored.data.size();
}

void BlockBuilder::finish(Batch& batch) {
  close_all();
  workers_.finish();
  hand_over(batch);
}

}  // namespace latdb
