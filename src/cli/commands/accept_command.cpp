#include "ext/base/error.hpp"
#include "ext/values/timestamp.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/series_choice.hpp"
#include "src/store/acceptances.hpp"

namespace latdb {
namespace {

class AcceptCommand final : public Command {
 public:
  Help help() const override {
    return {"accept",
            "Accept a run's level, which ends the alerts of trend; or list those accepted",
            "latdb accept commit=3f2a --note 'checksums every block now'\n"
            "latdb accept night-31 --name 'BM_Sort/*'\n"
            "latdb accept"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("RUN", "", run_,
                   "A run or a KEY=VALUE tag; without one, the accepted levels are listed");
    arguments.texts("--name", "PATTERN", patterns_,
                    "Only the series of this name, in which * stands for any text; repeatable");
    arguments.text("--note", "TEXT", note_, "Why the level is accepted");
    arguments.flag("--rm", withdraws_,
                   "Withdraw what was accepted of the run, or of those patterns");
    arguments.output_format(format_);
    declare_zone(arguments, zone_);
  }

  int run(const Session& session) override {
    if (run_.empty()) {
      list(session);
      return exit_success;
    }
    std::string receipt;
    change_standards(session, [&](Database& database) {
      run_ = resolve_runs(database, {run_}).front();
      const RunId run = find_run(database, run_).value_or(0);
      receipt = withdraws_ ? withdraw(database, run) : accept(database, run);
    });
    tell(receipt);
    return exit_success;
  }

 private:
  void list(const Session& session) const {
    if (!patterns_.empty() || !note_.empty() || withdraws_)
      throw Error("name the run whose level is meant; latdb runs lists them");
    const Rows rows = open_stored_runs(session)->query(
        "SELECT acceptances.* FROM acceptances JOIN latdb_run ON name = run "
        "ORDER BY created_at, id, pattern");
    if (rows.empty() && is_for_people(format_))
      return write_line(
          session.out, format_,
          "No level has been accepted. Each series is held to that of its first runs.");
    const TimeZone zone = is_for_people(format_) ? zone_ : TimeZone();
    const std::unique_ptr<RowWriter> writer = make_row_writer(session.out, format_, rows.columns);
    const auto date = std::ranges::find(rows.columns, "accepted_at") - rows.columns.begin();
    for (const Row& row : rows) {
      std::vector<Value> values(row.values().begin(), row.values().end());
      values.begin()[date] = timestamp_in_zone(row["accepted_at"].text(), zone);
      writer->add(values);
    }
    writer->finish();
    write_zone_remark(session.out, format_, zone);
  }

  std::string accept(Database& database, RunId run) const {
    fetch_runs(database.tables(), {&run_, 1}, DistantRuns::Need::outline);
    const SeriesChoice choice{patterns_};
    choice.check(database, {run_});
    const SqlCondition chosen = choice.condition();
    const std::int64_t series =
        database
            .value("SELECT count(*) FROM latdb_series WHERE run_id = ?1 AND " + chosen.sql,
                   chosen.after({run}))
            .integer();
    if (series == 0) throw Error("run {} has no samples, and so no level", in_quotes(run_));
    for (const std::string& pattern : patterns_.empty() ? std::vector<std::string>{"*"} : patterns_)
      store_acceptance(database, run, {pattern, note_, format_timestamp(current_time())});
    return fmt::format("accepted the level of {} in run {}", counted(series, "series", "series"),
                       in_quotes(run_));
  }

  std::string withdraw(Database& database, RunId run) const {
    std::size_t count = patterns_.empty() ? remove_acceptances(database, run, std::nullopt) : 0;
    for (const std::string& pattern : patterns_)
      count += remove_acceptances(database, run, pattern);
    if (count == 0)
      throw Error("no such level of run {} has been accepted; latdb accept lists them",
                  in_quotes(run_));
    return fmt::format("withdrew {} of run {}",
                       counted(static_cast<std::int64_t>(count), "acceptance"), in_quotes(run_));
  }

  std::string run_;
  std::vector<std::string> patterns_;
  std::string note_;
  bool withdraws_ = false;
  TimeZone zone_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_accept_command() { return std::make_unique<AcceptCommand>(); }

}  // namespace latdb
