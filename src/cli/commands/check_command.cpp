#include <algorithm>

#include "ext/base/text.hpp"
#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/maintain/check.hpp"

namespace latdb {
namespace {

using Remedy = Finding::Remedy;

class CheckCommand final : public Command {
 public:
  Help help() const override {
    return {"check", "Verify the database; exit with 1 if something is wrong",
            "latdb check\nlatdb check --repair"};
  }

  void declare(Arguments& arguments) override {
    arguments.flag("--repair", repair_, "Rebuild caches, views, triggers and indexes");
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    try {
      checkup_ = examine(session);
    } catch (const DamagedFile& error) {
      checkup_.findings.push_back({"file", error.what()});
    }
    const int status =
        count(Remedy::none) + count(Remedy::repair) > 0 ? exit_finding : exit_success;
    session.out.set_status_if_unread(status);
    is_for_people(format_) ? write_findings(session) : write_finding_rows(session.out);
    session.out.flush();
    advise();
    return status;
  }

 private:
  Checkup examine(const Session& session) const {
    if (!repair_) {
      const auto database =
          open_warehouse_to_check(session.database_path, session.waiting_notice());
      return check_warehouse(*database, Repair::no);
    }
    WriteSession writing(session.database_path, WriteSession::IfMissing::fail,
                         session.waiting_notice());
    Checkup checkup = check_warehouse(writing.database(), Repair::yes);
    if (!is_damaged(checkup)) writing.commit();
    return checkup;
  }

  static bool is_damaged(const Checkup& checkup) {
    return std::ranges::count(checkup.findings, "file", &Finding::kind) > 0;
  }

  std::int64_t count(Remedy remedy) const {
    return std::ranges::count(checkup_.findings, remedy, &Finding::remedy);
  }

  void write_findings(const Session& session) const {
    for (const Finding& finding : checkup_.findings) {
      write_line(session.out, format_,
                 fmt::format("{}{}: {}", finding.remedy == Remedy::repaired ? "repaired " : "",
                             finding.kind, finding.description));
      if (format_ == OutputFormat::markdown) session.out.write("\n");
    }
    const std::int64_t left = count(Remedy::none) + count(Remedy::repair);
    write_line(session.out, format_,
               session.database_path + ": " + (left == 0 ? "ok" : counted(left, "problem")));
  }

  void write_finding_rows(Output& out) const {
    const auto writer =
        make_row_writer(out, format_, {"kind", "problem", "repairable", "repaired"});
    for (const Finding& finding : checkup_.findings) {
      writer->add(Parameters{finding.kind, finding.description, finding.remedy != Remedy::none,
                             finding.remedy == Remedy::repaired});
    }
    writer->finish();
  }

  void advise() const {
    if (checkup_.uncached_parts > 0) {
      const std::string caches = counted(checkup_.uncached_parts, "cached distribution");
      tell(repair_ ? fmt::format("rebuilt {} that changes by SQL had dropped", caches)
                   : fmt::format("changes by SQL have dropped {}; reports are right, but slower "
                                 "until latdb check --repair",
                                 caches));
    }
    if (count(Remedy::repair) > 0) {
      tell(fmt::format("latdb check --repair mends {}", counted(count(Remedy::repair), "problem")));
    }
    if (is_damaged(checkup_)) {
      tell("the file itself is damaged: restore a copy, or salvage it with sqlite3's .recover");
    } else if (std::ranges::count(checkup_.findings, "structure", &Finding::kind) > 0) {
      tell("a repair never guesses where rows belong; latdb merge copies the rest to a new file");
    }
  }

  bool repair_ = false;
  OutputFormat format_ = OutputFormat::table;
  Checkup checkup_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace latdb
