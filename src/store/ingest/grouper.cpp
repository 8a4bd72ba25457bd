#include "src/store/ingest/grouper.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ext/base/limits.hpp"

namespace latdb {

Grouper::Grouper(Detail detail, std::function<void(Batch)> deliver)
    : detail_(detail), deliver_(std::move(deliver)) {
  if (detail != Detail::distributions)
    blocks_.emplace(detail == Detail::packed ? BlockUse::packed : BlockUse::cache);
}

void Grouper::add(std::vector<Batch::Series> new_series, SampleRows& rows) {
  for (Batch::Series& key : new_series) series_.push_back({std::move(key), false, {}});
  tallies_.resize(series_.size());

  Batch batch = sort_by_series(rows);
  accumulate(batch);
  if (blocks_) blocks_->add(batch);
  if (detail_ != Detail::samples) {
    batch.segments.clear();
    batch.rows = SampleRows();
  }
  batch.bytes += batch.rows.bytes();
  deliver_(std::move(batch));
  if (times_held_ >= std::int64_t{limits::times_held}) deliver_pieces();
}

// A counting sort, which keeps the order within each series.
Batch Grouper::sort_by_series(SampleRows& rows) {
  Batch batch;
  for (const SampleRows::Word* row = rows.begin(); row != rows.end(); row += rows.width()) {
    const SeriesId id = SampleRows::series_of(row);
    if (tallies_[id]++ == 0) batch.segments.push_back({id, 0});
  }
  // In this order the writer sweeps the index of segments once, instead of jumping about in it.
  std::ranges::sort(batch.segments, {}, &Batch::Segment::series);
  std::uint32_t rows_before = 0;
  for (auto& [id, count] : batch.segments) {
    count = tallies_[id];
    rows_before += std::exchange(tallies_[id], rows_before);
  }
  batch.rows = rows.take_grouped(tallies_);
  for (const Batch::Segment& segment : batch.segments) tallies_[segment.series] = 0;
  return batch;
}

void Grouper::accumulate(Batch& batch) {
  using enum SampleRows::Column;
  const SampleRows& rows = batch.rows;
  const SampleRows::Word* row = rows.begin();
  for (const auto [id, length] : batch.segments) {
    Series& series = series_[id];
    if (!std::exchange(series.is_delivered, true)) {
      batch.series.push_back(series.key);
      ++counts_.series;
    }
    PieceBuilder& piece = series.piece;
    times_held_ += length;
    for (std::int64_t i = 0; i < length; ++i, row += rows.width()) {
      const auto has = [head = *row](auto column) { return SampleRows::has(&head, column); };
      const auto real = [&](auto column) { return rows.number(row, column).as_real(); };
      const std::int64_t copies = rows.count_of(row);
      piece.n_samples += copies;
      if (has(wall_us)) piece.add_time(rows.number(row, wall_us), copies);
      if (has(failed)) piece.n_failed += copies;
      if (has(mem_read)) add_to_sum(piece.mem_read_sum, real(mem_read), copies);
      if (has(mem_write)) add_to_sum(piece.mem_write_sum, real(mem_write), copies);
    }
  }
}

void Grouper::deliver_pieces() {
  Batch batch;
  Workers<Batch::Piece> workers([&](Batch::Piece& piece) {
    batch.bytes += piece.values.back().text().size();
    batch.pieces.push_back(std::move(piece));
    if (batch.bytes >= limits::mebibyte) deliver_(std::exchange(batch, {}));
  });
  for (Series& series : series_) {
    PieceBuilder& builder = series.piece;
    if (builder.n_samples == 0) continue;
    counts_.samples += builder.n_samples;
    counts_.failed += builder.n_failed;
    counts_.without_time += builder.n_samples - builder.n();
    workers.add(
        [&series] {
          return Batch::Piece{series.key.id, series.piece.take(series.key.is_unordered)};
        },
        builder.times.size());
  }
  workers.finish();
  deliver_(std::move(batch));
  times_held_ = 0;
}

SampleCounts Grouper::finish(const std::vector<Batch::Jobs>& jobs) {
  deliver_pieces();
  Batch batch;
  if (blocks_) blocks_->finish(batch);
  std::set<std::string_view> names;
  for (const Batch::Jobs& declared : jobs) {
    const Series& series = series_[declared.series];
    if (series.is_delivered && names.insert(series.key.name).second) batch.jobs.push_back(declared);
  }
  deliver_(std::move(batch));
  return counts_;
}

}  // namespace latdb
