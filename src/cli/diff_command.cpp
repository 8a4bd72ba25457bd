#include "src/cli/reading_files.hpp"
#include "src/cli/workspace.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

class DiffCommand final : public Command {
 public:
  Help help() const override {
    return {"diff", "Compare two runs", "latdb diff base head\nlatdb diff before.json after.json"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUNS", "", runs_,
                    "BASE and HEAD: runs, KEY=VALUE tags or files; else the latest two runs");
    arguments.output_format(format_);
    declare_read_options(arguments, options_);
  }

  int run(const Session& session) override {
    Workspace workspace(session, runs_, 2, options_, Detail::distributions);
    const Rows rows = workspace.database().query(
        "SELECT * FROM latency_diff WHERE base = ?1 AND head = ?2 ORDER BY name, seq_len, labels",
        {workspace.runs()[0], workspace.runs()[1]});
    if (!is_for_people(format_)) {
      write_rows(session.out, format_, rows);
      return exit_success;
    }
    TextTable table;
    table.add_column("series", TextTable::Align::left);
    for (const char* title : {"p50 base", "p50 head", "change", "p99 base", "p99 head", "change"}) {
      table.add_column(title, TextTable::Align::right);
    }
    for (const Row& row : rows) {
      table.add_row({series_title(row), readable_duration(row["p50_base_us"]),
                     readable_duration(row["p50_head_us"]), readable_change(row["p50_delta_pct"]),
                     readable_duration(row["p99_base_us"]), readable_duration(row["p99_head_us"]),
                     readable_change(row["p99_delta_pct"])});
    }
    write_table(session.out, format_, table);
    return exit_success;
  }

 private:
  std::vector<std::string> runs_;
  OutputFormat format_ = OutputFormat::table;
  ReadOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace latdb
