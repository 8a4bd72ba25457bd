#include "src/cli/command.hpp"
#include "src/error.hpp"
#include "src/query/series_choice.hpp"
#include "src/query/views.hpp"
#include "src/render/trend_table.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/text.hpp"

namespace latdb {
namespace {

class TrendCommand final : public Command {
 public:
  Help help() const override {
    return {"trend", "Follow series across runs, and find lasting steps",
            "latdb trend\nlatdb trend decode --limit 10\nlatdb trend 'BM_Sort/*' --format csv"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("NAME", "", name_,
                   "List the runs of the series of this name, in which * stands for any text");
    arguments.count("--limit", limit_,
                    "Show each series' latest N runs, or 0 for all; tables show 40 unless told");
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    const auto database = open_warehouse(session.database_path, session.waiting_notice());
    database->execute("BEGIN");
    const std::string condition = name_.empty() ? "1" : name_condition(name_);
    if (series_names(*database, condition).empty()) {
      const std::vector<std::string> names = series_names(*database);
      if (names.empty()) throw Error("the database holds no samples; latdb ingest FILE adds some");
      throw Error("no series is called {}; the names are {}", in_quotes(name_), listed(names));
    }

    if (limit_ < 0) limit_ = is_for_people(format_) ? 40 : 0;
    const std::size_t most_runs = limit_ == 0 ? SIZE_MAX : static_cast<std::size_t>(limit_);
    if (is_for_people(format_)) {
      TrendWriter writer(session.out, format_, most_runs, !name_.empty());
      for_each_history(*database, condition,
                       [&](const Rows& history) { writer.add(history.rows); });
      writer.finish();
      return exit_success;
    }
    std::unique_ptr<RowWriter> writer;
    for_each_history(*database, condition, [&](const Rows& history) {
      if (!writer) writer = make_row_writer(session.out, format_, history.columns);
      for (const Row& row : std::span(history.rows).last(std::min(history.size(), most_runs))) {
        writer->add(row.values());
      }
    });
    if (writer) writer->finish();
    return exit_success;
  }

 private:
  std::string name_;
  std::int64_t limit_ = -1;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_trend_command() { return std::make_unique<TrendCommand>(); }

}  // namespace latdb
