#include "src/store/ingest/preview.hpp"

#include <algorithm>

#include "src/read/format.hpp"
#include "src/read/profiles/profile.hpp"

namespace latdb {
namespace {

// Keeps the first samples on their way to a Collector, which counts them all.
class PreviewSink final : public Sink {
 public:
  PreviewSink(Collector& collector, const ReadOptions& options)
      : collector_(collector), options_(options) {}

  SeriesId series(const SeriesKey& key) override {
    const SeriesId id = collector_.series(key);
    if (!is_full()) {
      keys_[id] = {options_.name.empty() ? key.name : options_.name, key.seq_len,
                   key.labels == "{}" ? Value() : Value(key.labels)};
    }
    return id;
  }

  void add(SeriesId id, const Sample& sample) override {
    collector_.add(id, sample);
    if (is_full()) return;
    std::vector<Value>& row = rows_.emplace_back(keys_.at(id));
    row.insert(row.end(), {sample.sample_id, sample.ts, sample.wall_us, sample.kernel_us,
                           sample.mem_read, sample.mem_write, sample.failed,
                           sample.extra.empty() ? Value() : Value(sample.extra),
                           sample.count == 1 ? Value() : Value(sample.count)});
  }

  void add_rows(std::span<const SeriesId> series, const Columns& batch, RowList rows) override {
    is_full() ? collector_.add_rows(series, batch, rows) : Sink::add_rows(series, batch, rows);
  }

  bool wants_rows() const override { return false; }
  void declare_jobs(SeriesId id, std::int64_t jobs) override { collector_.declare_jobs(id, jobs); }
  void declare_unordered(SeriesId id) override { collector_.declare_unordered(id); }
  void add_profile(Profile&& profile) override { collector_.add_profile(std::move(profile)); }

  Rows first_samples() const {
    const ColumnNames all{"name",      "seq_len",  "labels",    "sample_id", "ts",    "wall_us",
                          "kernel_us", "mem_read", "mem_write", "failed",    "extra", "count"};
    Rows shown;
    std::vector<std::vector<Value>> values(rows_.size());
    for (std::size_t column = 0; column < all.size(); ++column) {
      if (std::ranges::all_of(rows_, [&](const auto& row) { return row[column].is_null(); }))
        continue;
      shown.columns.push_back(all[column]);
      for (std::size_t i = 0; i < rows_.size(); ++i) values[i].push_back(rows_[i][column]);
    }
    const auto columns = std::make_shared<const ColumnNames>(shown.columns);
    for (std::vector<Value>& row : values) shown.rows.emplace_back(columns, std::move(row));
    return shown;
  }

 private:
  bool is_full() const { return rows_.size() == 5; }

  Collector& collector_;
  const ReadOptions& options_;
  std::map<SeriesId, std::vector<Value>> keys_;
  std::vector<std::vector<Value>> rows_;
};

}  // namespace

Preview preview_file(Input& input, const ReadOptions& options) {
  Preview preview;
  Collector collector(input.name(), options, Detail::distributions, [](const Parcel&) {});
  PreviewSink sink(collector, options);
  try {
    read_input(input, options, sink, preview.result.receipt);
    preview.result.counts = collector.finish();
    require_samples(input.name(), preview.result);
  } catch (const Error&) {
    preview.failure = std::current_exception();
  }
  preview.first_samples = sink.first_samples();
  return preview;
}

}  // namespace latdb
