// packed_runs_need_latdb_extension(data, first_id, ids): the samples of a packed row of
// latdb_block. The views use it. Its name is what a client without the extension shows in its
// error.

#include <algorithm>

#include "ext/columns/block.hpp"
#include "ext/functions/table_function.hpp"

namespace latdb::ext {
namespace {

// It decodes only the columns that a query reads.
class UnpackedRows final : public TableRows {
 public:
  explicit UnpackedRows(StoredBlock block)
      : block_(std::move(block)),
        samples_(decode_block(block_, ColumnChoice::of({SampleColumn::wall_us}))),
        size_(static_cast<std::size_t>(samples_.total())) {}

  std::size_t size() const override { return size_; }

  Result cell(std::size_t sample, int column) const override {
    const auto index = static_cast<std::size_t>(column);
    std::size_t row = sample;
    if (!samples_.counts.empty()) {
      const std::vector<std::int64_t>& ids = samples_.ids;
      const std::int64_t id = ids.front() + static_cast<std::int64_t>(sample);
      if (index > extra) return Number::integer(id);
      row = static_cast<std::size_t>(std::ranges::upper_bound(ids, id) - ids.begin()) - 1;
    }
    if (index > extra) return Number::integer(samples_.ids[row]);
    if (!is_decoded_[index]) [[unlikely]]
      decode(index);
    if (index == extra)
      return samples_.extra[row].empty() ? Result() : Text{std::string(samples_.extra[row])};
    if (samples_.numbers[index].has(row)) return samples_.numbers[index].at(row);
    return static_cast<SampleColumn>(column) == SampleColumn::failed ? count_result(0) : Result();
  }

 private:
  static constexpr std::size_t extra = sample_column_names.size();

  void decode(std::size_t column) const {
    if (column == extra) {
      samples_.extra = decode_block(block_, {.has_text = true}).extra;
    } else {
      const auto which = static_cast<SampleColumn>(column);
      samples_[which] = std::move(decode_block(block_, ColumnChoice::of({which}))[which]);
    }
    is_decoded_[column] = true;
  }

  StoredBlock block_;
  mutable Columns samples_;
  mutable std::array<bool, extra + 1> is_decoded_{true};
  std::size_t size_;
};

}  // namespace

// The types are those of latdb_sample, so that both compare alike with text.
constexpr TableFunction unpack_table{
    "packed_runs_need_latdb_extension(data, first_id, ids)",
    "CREATE TABLE x(wall_us NUMERIC, kernel_us NUMERIC, sample_id, ts, mem_read, mem_write, "
    "failed, extra, id INTEGER PRIMARY KEY, block_data HIDDEN, block_first_id HIDDEN, block_ids "
    "HIDDEN) WITHOUT "
    "ROWID",
    9, 3, [](const Arguments& arguments, Tables&) -> std::unique_ptr<TableRows> {
      const std::optional<std::string_view> data = arguments.blob(0);
      if (!data) return nullptr;
      StoredBlock stored{arguments.integer(1, INT64_MIN, INT64_MAX)};
      stored.ids = arguments.blob(2).value_or("");
      stored.data = *data;
      return std::make_unique<UnpackedRows>(std::move(stored));
    }};

}  // namespace latdb::ext
