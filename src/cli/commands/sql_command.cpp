#include <sqlite3.h>

#include "ext/base/error.hpp"
#include "src/cli/command.hpp"
#include "src/read/input/input.hpp"
#include "src/store/file/views.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

class SqlCommand final : public Command {
 public:
  Help help() const override {
    return {"sql", "Run SQL, with the extension's functions",
            "latdb sql 'SELECT seq_len, percentile(wall_us, 0.99) FROM samples GROUP BY seq_len'"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("QUERY", "", sql_, "One or more statements; - reads them from stdin",
                   Arguments::Count::required);
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    if (sql_ == "-") sql_ = Input("stdin", open_file("-")).whole_text();
    FileForSql file(session.database_path, session.waiting_notice());
    if (Database* const database = file.database()) {
      const OrderlyStop orderly_stop;  // The SQL may write.
      print(*database, session.out);
      // It may have deleted the last packed run.
      if (sqlite3_total_changes(database->handle()) > 0 && views_read_packed(*database) &&
          !has_packed_samples(*database)) {
        database->execute("BEGIN IMMEDIATE");
        fit_views_to_packing(*database);
        database->execute("COMMIT");
      }
      return exit_success;
    }
    // The functions are of use without a warehouse, but nothing can be kept.
    try {
      Database nowhere(":memory:", SQLITE_OPEN_READONLY);
      print(nowhere, session.out);
    } catch (const SQLite::Exception& error) {
      throw Error("{} (there is no database at {})", error.what(), session.database_path);
    }
    return exit_success;
  }

 private:
  void print(Database& database, Output& out) const {
    std::unique_ptr<RowWriter> writer;
    const auto begin = [&](const ColumnNames& columns) {
      if (writer && is_for_people(format_)) out.write("\n");
      writer = make_row_writer(out, format_, columns);
    };
    const auto end = [&] {
      writer->finish();
      out.flush();
    };
    database.stream(sql_, {}, {begin, [&](std::span<const Value> row) { writer->add(row); }, end});
    if (sqlite3_get_autocommit(database.handle()) == 0) {
      throw Error("the SQL began a transaction and did not COMMIT it, so it was rolled back");
    }
  }

  std::string sql_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_sql_command() { return std::make_unique<SqlCommand>(); }

}  // namespace latdb
