#include "src/cli/profile_workspace.hpp"
#include "src/cli/reading_files.hpp"
#include "src/query/views.hpp"
#include "src/render/profile_table.hpp"

namespace latdb {
namespace {

// What `profile report` and `profile diff` share.
class ProfileCommand : public ReadingCommand {
 protected:
  void declare_options(Arguments& arguments) {
    arguments.count("--limit", limit_, "Show at most N methods (50); 0 shows all");
    arguments.output_format(format_);
    declare_read_options(arguments, options_);
  }

  std::int64_t limit_ = 50;
  OutputFormat format_ = OutputFormat::table;
};

class ProfileReportCommand final : public ProfileCommand {
 public:
  Help help() const override {
    return {"profile report", "Where a run's time went, by its profiles",
            "latdb profile report\n"
            "latdb profile report cpu.pb.gz --limit 10\n"
            "latdb profile report heap.pb.gz --event alloc_space --format tsv"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "", inputs_,
                    "A run, a KEY=VALUE tag or a file; else the latest run with a profile");
    declare_options(arguments);
  }

  int run_on_inputs(const Session& session) override {
    Workspace workspace = profile_workspace(session, inputs_, 1, options_);
    const std::string& run = workspace.runs().front();
    const Rows rows = profile_report_rows(workspace.database(), run, limit_);
    write_profile_report(session.out, format_, rows,
                         profile_summary_row(workspace.database(), run));
    return exit_success;
  }
};

class ProfileDiffCommand final : public ProfileCommand {
 public:
  Help help() const override {
    return {"profile diff", "Where the time moved between two runs",
            "latdb profile diff base head\nlatdb profile diff before.folded after.folded"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts(
        "RUNS", "", inputs_,
        "BASE and HEAD: runs, KEY=VALUE tags or files; else the latest two runs with a profile");
    declare_options(arguments);
  }

  int run_on_inputs(const Session& session) override {
    Workspace workspace = profile_workspace(session, inputs_, 2, options_);
    Database& database = workspace.database();
    const std::vector<std::string>& runs = workspace.runs();
    const ProfileComparison comparison{profile_diff_rows(database, runs[0], runs[1], limit_),
                                       profile_summary_diff_row(database, runs[0], runs[1]),
                                       profile_summary_row(database, runs[0]),
                                       profile_summary_row(database, runs[1])};
    warn_if_unlike(comparison.base, comparison.head);
    write_profile_diff(session.out, format_, comparison);
    return exit_success;
  }

 private:
  static void warn_if_unlike(const Row& base, const Row& head) {
    const auto kind = [](const Row& side) {
      return fmt::format("{} ({})", side["event"].text(), side["unit"].text());
    };
    if (kind(base) != kind(head)) {
      tell(fmt::format("warning: base is a profile of {}, and head of {}", kind(base), kind(head)));
    } else if (base["profiles"].integer() != head["profiles"].integer()) {
      tell(fmt::format("warning: base adds up {} and head {}, so only the shares compare",
                       counted(base["profiles"].integer(), "profile"), head["profiles"].integer()));
    }
  }
};

}  // namespace

std::unique_ptr<Command> make_profile_report_command() {
  return std::make_unique<ProfileReportCommand>();
}

std::unique_ptr<Command> make_profile_diff_command() {
  return std::make_unique<ProfileDiffCommand>();
}

}  // namespace latdb
