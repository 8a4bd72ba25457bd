// histogram_bins(h): a table with a row for each occupied bucket of a histogram.

#include "ext/functions/table_function.hpp"
#include "ext/stats/histograms/histogram.hpp"

namespace latdb::ext {
namespace {

class BinRows final : public TableRows {
 public:
  explicit BinRows(std::string_view blob)
      : histogram_(stats::Histogram::decode(blob)), bins_(histogram_->bins()) {}

  std::size_t size() const override { return bins_.size(); }

  Result cell(std::size_t row, int column) const override {
    enum Column { bucket, lower, upper, n, cumulative_n, cumulative_pct };
    const stats::Histogram::Bin& bin = bins_[row];
    switch (column) {
      case bucket:
        return count_result(bin.bucket);
      case lower:
        return histogram_->lower(bin.bucket);
      case upper:
        return histogram_->upper(bin.bucket);
      case n:
        return count_result(bin.count);
      case cumulative_n:
        return count_result(bin.cumulative);
      case cumulative_pct:
        return real_result(100 * static_cast<double>(bin.cumulative) /
                           static_cast<double>(histogram_->count()));
      default:
        return count_result(row + 1);
    }
  }

 private:
  std::unique_ptr<stats::Histogram> histogram_;
  std::vector<stats::Histogram::Bin> bins_;
};

}  // namespace

// `rowid` numbers one histogram's rows, and is only a column.
constexpr TableFunction histogram_bins_table{
    "histogram_bins(h)",
    "CREATE TABLE x(bucket, lower, upper, n, cumulative_n, cumulative_pct, h HIDDEN, rowid HIDDEN, "
    "PRIMARY KEY (h, bucket)) WITHOUT ROWID",
    6, 1, [](const Arguments& arguments, Tables&) -> std::unique_ptr<TableRows> {
      const auto blob = arguments.blob(0);
      return blob ? std::make_unique<BinRows>(*blob) : nullptr;
    }};

}  // namespace latdb::ext
