#include "ext/functions/register.hpp"

#include "ext/functions/families.hpp"
#include "ext/host/api.hpp"

namespace latdb::ext {
namespace {

constexpr Family (*families[])() = {
    decade_functions,    deviation_functions,  gate_functions,    distribution_functions,
    histogram_functions, percentile_functions, summary_functions, trend_functions,
    history_functions,   version_functions,    view_functions,    regression_functions,
};

// While a statement runs, as under SELECT load_extension(), SQLite refuses to replace a function of
// the same name and arity. One that takes any number of arguments still hides a built-in.
int register_function(sqlite3* db, const Function& function) {
  const Signature& signature = function.signature;
  if (signature.allowed() < 0) return create_function(db, function, -1);
  int status = SQLITE_OK;
  for (int arity = signature.required(); arity <= signature.allowed(); ++arity) {
    const int code = create_function(db, function, arity);
    if (code != SQLITE_OK && code != SQLITE_BUSY) return code;
    if (code == SQLITE_BUSY) status = code;
  }
  if (status == SQLITE_OK) return status;
  const int code = create_function(db, function, -1);
  return code == SQLITE_OK ? SQLITE_BUSY : code;
}

// Other extensions take p from 0 to 100, and would silently give different answers.
bool percentile_takes_fractions(sqlite3* db) {
  constexpr const char* probe = "SELECT percentile(column1, 0.75) = 2 FROM (VALUES (1), (2))";
  sqlite3_stmt* statement = nullptr;
  const bool answers = sqlite3_prepare_v2(db, probe, -1, &statement, nullptr) == SQLITE_OK &&
                       sqlite3_step(statement) == SQLITE_ROW &&
                       sqlite3_column_int(statement, 0) == 1;
  sqlite3_finalize(statement);
  return answers;
}

}  // namespace

int register_functions(sqlite3* db) {
  bool met_existing = false;
  for (const auto family : families) {
    for (const Function& function : family()) {
      const int code = register_function(db, function);
      if (code != SQLITE_OK && code != SQLITE_BUSY) return code;
      met_existing |= code == SQLITE_BUSY;
    }
  }
  if (met_existing && !percentile_takes_fractions(db)) return SQLITE_BUSY;
  for (const TableFunction* table :
       {&findings_table, &histogram_bins_table, &slices_table, &unpack_table}) {
    if (const int code = create_table_function(db, *table); code != SQLITE_OK) return code;
  }
  return SQLITE_OK;
}

}  // namespace latdb::ext
