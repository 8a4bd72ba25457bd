// histogram_bins(h): a table with a row for each occupied bucket of a histogram.
#include <new>
#include <stdexcept>
#include <vector>

#include "ext/host/api.hpp"
#include "ext/stats/histograms/histogram.hpp"

namespace latdb::ext {
namespace {

constexpr Signature bins_signature = "histogram_bins(h)";
// SQLite unites the branches of an OR by the key, so that must tell two histograms' rows apart.
// `rowid` numbers one histogram's rows, and is only a column.
constexpr const char* bins_schema =
    "CREATE TABLE x(bucket, lower, upper, n, cumulative_n, cumulative_pct, h HIDDEN, rowid HIDDEN, "
    "PRIMARY KEY (h, bucket)) WITHOUT ROWID";
enum class BinColumn { bucket, lower, upper, n, cumulative_n, cumulative_pct, h, rowid };

struct BinCursor : sqlite3_vtab_cursor {
  std::string blob;
  std::unique_ptr<stats::Histogram> histogram;
  std::vector<stats::Histogram::Bin> bins;
  std::size_t row = 0;

  static BinCursor& of(sqlite3_vtab_cursor* cursor) { return *static_cast<BinCursor*>(cursor); }

  Result column(BinColumn which) const {
    const stats::Histogram::Bin& bin = bins[row];
    switch (which) {
      case BinColumn::bucket:
        return count_result(bin.bucket);
      case BinColumn::lower:
        return histogram->lower(bin.bucket);
      case BinColumn::upper:
        return histogram->upper(bin.bucket);
      case BinColumn::n:
        return count_result(bin.count);
      case BinColumn::cumulative_n:
        return count_result(bin.cumulative);
      case BinColumn::cumulative_pct:
        return real_result(100 * static_cast<double>(bin.cumulative) /
                           static_cast<double>(histogram->count()));
      case BinColumn::h:
        return Blob{blob};
      case BinColumn::rowid:
        return count_result(row + 1);
    }
    return {};
  }
};

// Runs `work` and turns an exception into the table's error.
template <class Work>
int guarded(sqlite3_vtab* table, Work work) noexcept {
  try {
    return work();
  } catch (...) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = current_error(bins_signature, 0);
    return table->zErrMsg == nullptr ? SQLITE_NOMEM : SQLITE_ERROR;
  }
}

int connect_bins(sqlite3* db, void*, int, const char* const*, sqlite3_vtab** table,
                 char**) noexcept {
  if (const int code = sqlite3_declare_vtab(db, bins_schema); code != SQLITE_OK) return code;
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  *table = new (std::nothrow) sqlite3_vtab{};
  return *table == nullptr ? SQLITE_NOMEM : SQLITE_OK;
}

// A plan without the histogram fails only if it is run, since SQLite also asks about single terms
// of an OR.
int plan_bins(sqlite3_vtab*, sqlite3_index_info* info) noexcept {
  bool has_argument = false;
  for (int i = 0; i < info->nConstraint; ++i) {
    const auto& constraint = info->aConstraint[i];
    if (constraint.iColumn != static_cast<int>(BinColumn::h)) continue;
    if (constraint.op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    has_argument = true;
    if (constraint.usable == 0) continue;
    info->aConstraintUsage[i] = {1, 1};
    info->estimatedCost = 100;
    info->estimatedRows = 100;
    return SQLITE_OK;
  }
  info->estimatedCost = 1e30;
  return has_argument ? SQLITE_CONSTRAINT : SQLITE_OK;
}

int start_bins(sqlite3_vtab_cursor* base, int, const char*, int size,
               sqlite3_value** values) noexcept {
  return guarded(base->pVtab, [&] {
    BinCursor& cursor = BinCursor::of(base);
    cursor.bins.clear();
    cursor.row = 0;
    if (size == 0) throw std::invalid_argument("h is missing");
    if (const auto blob = Arguments(bins_signature, size, values).blob(0)) {
      cursor.blob = *blob;
      cursor.histogram = stats::Histogram::decode(*blob);
      cursor.bins = cursor.histogram->bins();
    }
    return SQLITE_OK;
  });
}

// Without xCreate the table exists in every database, and cannot be made by CREATE VIRTUAL TABLE.
constexpr sqlite3_module make_bins_module() {
  sqlite3_module module{};
  module.xConnect = connect_bins;
  module.xBestIndex = plan_bins;
  module.xFilter = start_bins;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete table;
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
    *cursor = new (std::nothrow) BinCursor{};
    return *cursor == nullptr ? SQLITE_NOMEM : SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete &BinCursor::of(cursor);
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++BinCursor::of(cursor).row;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return BinCursor::of(cursor).row < BinCursor::of(cursor).bins.size() ? 0 : 1;
  };
  module.xColumn = [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
    return guarded(cursor->pVtab, [&] {
      set_result(context, BinCursor::of(cursor).column(static_cast<BinColumn>(column)));
      return SQLITE_OK;
    });
  };
  return module;
}

}  // namespace

int create_histogram_bins(sqlite3* db) noexcept {
  static constexpr sqlite3_module module = make_bins_module();
  return sqlite3_create_module(db, "histogram_bins", &module, nullptr);
}

}  // namespace latdb::ext
