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
  explicit UnpackedRows(StoredBlock stored)
      : block_(std::move(stored)), size_(static_cast<std::size_t>(block_.total())) {}

  std::size_t size() const override { return size_; }

  Result cell(std::size_t sample, int column) const override {
    constexpr int extra = sample_column_names.size();
    std::size_t row = sample;
    if (block_.is_counted()) {
      const std::vector<std::int64_t>& ids = block_.ids();
      const std::int64_t id = ids.front() + static_cast<std::int64_t>(sample);
      if (column > extra) return Number::integer(id);
      row = static_cast<std::size_t>(std::ranges::upper_bound(ids, id) - ids.begin()) - 1;
    }
    if (column > extra) return Number::integer(block_.ids()[row]);
    if (column == extra) {
      const std::string_view text = block_.extra()[row];
      return text.empty() ? Result() : Text{std::string(text)};
    }
    const auto which = static_cast<SampleColumn>(column);
    const Numbers& numbers = block_.numbers(which);
    if (numbers.has(row)) return numbers.at(row);
    return which == SampleColumn::failed ? count_result(0) : Result();
  }

 private:
  mutable Block block_;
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
      StoredBlock stored{arguments.integer(1, INT64_MIN, INT64_MAX)};
      stored.ids = arguments.blob(2).value_or("");
      stored.data = arguments.blob(0).value_or("");
      return std::make_unique<UnpackedRows>(std::move(stored));
    }};

}  // namespace latdb::ext
