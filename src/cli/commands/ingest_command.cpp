#include <algorithm>

#include "ext/values/timestamp.hpp"
#include "src/cli/appending.hpp"
#include "src/cli/process.hpp"
#include "src/cli/reading_files.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

class IngestCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"ingest", "Store the samples or profiles in files",
            "latdb ingest run.log\n"
            "latdb ingest --run base --tag commit=3f2a base-*.json\n"
            "latdb ingest --append --run prod access.log*\n"
            "./bench | latdb ingest - --unit ms --name checkout"};
  }

  void declare(Arguments& arguments) override {
    using Count = Arguments::Count;
    arguments.texts("FILE", "", inputs_, "Plain, gzip, zstd, xz or bzip2; - is stdin", Count::some);
    arguments.text("--run", "NAME", destination_.run,
                   "Add the files to this run; else each becomes a run named after it");
    arguments.flag("--replace", destination_.replace, "Replace the run if it exists");
    declare_tags(arguments, "--tag", destination_.tags, "Tag the run; repeatable");
    arguments.add(
        "--at", "TIME", Count::optional, [this](const std::string& at) { at_ = at; },
        "The run's time, if not now: 2026-03-01, 2026-03-01T09:30+01:00 or Unix seconds");
    arguments.flag("--pack", packs_, "Store the samples packed, never as rows");
    arguments.flag("--append", appends_,
                   "The files are logs: store only the records that the run lacks");
    arguments.flag("--follow", follows_, "As --append, and go on as the log grows or is rotated");
    declare_read_options(arguments, options_);
  }

  int run_on_inputs(const Session& session) override {
    if (at_) take_time(*at_);
    prepare_for_ingest();
    destination_.tags = as_stored(destination_.tags, options_);
    const Detail detail = packs_ ? Detail::packed : Detail::samples;
    if (appends_ || follows_) {
      append_logs(session, {inputs_, destination_, options_, detail, follows_});
      return exit_success;
    }
    InputFiles files(inputs_, session.database_path);
    WriteSession writing(session.database_path, WriteSession::IfMissing::create,
                         session.waiting_notice());
    Importer importer(writing.database(), destination_, options_, detail);
    std::vector<Ingested> results;
    results.reserve(files.size());
    for (std::size_t i = 0; i < files.size(); ++i) results.push_back(files.ingest(i, importer));
    std::vector<std::string> remarks = advice_on_duplicates(writing.database(), results);
    for (const std::string& warning : importer.warnings()) remarks.push_back("warning: " + warning);
    importer.finish();
    writing.commit();
    for (std::size_t i = 0; i < files.size(); ++i) tell_receipt(files.name(i), results[i], true);
    for (const std::string& remark : remarks) tell(remark);
    return exit_success;
  }

 private:
  // For each run that held something already: what the command therefore left undone.
  std::vector<std::string> advice_on_duplicates(Database& database,
                                                const std::vector<Ingested>& results) const {
    std::vector<std::string> lines;
    std::set<std::string> advised;
    for (const Ingested& result : results) {
      const bool was_here = result.is_duplicate && result.twin.empty();
      const bool keeps_names = destination_.run.empty() && !result.exported_runs.empty();
      for (const std::string& run : keeps_names ? result.exported_runs : std::vector{result.run}) {
        const std::optional<RunId> id = find_run(database, run);
        if (!id || advised.contains(run)) continue;
        const std::size_t before = lines.size();
        if (const std::vector<std::string> unmet = unmet_run_options(database, *id);
            !unmet.empty()) {
          lines.push_back(fmt::format("not applied to run {}: {}; latdb sql can UPDATE runs",
                                      in_quotes(run), listed(unmet)));
        }
        if (const auto unused = options_.given(); was_here && !unused.empty()) {
          lines.push_back(fmt::format("not applied to what run {} already held: {}", in_quotes(run),
                                      join(unused, ", ")));
        }
        if (was_here &&
            !database.value("SELECT max(removed_before) FROM latdb_source WHERE run_id = ?1", {*id})
                 .is_null())
          lines.push_back(
              fmt::format("run {} does not take back what rm --until has removed", in_quotes(run)));
        if (was_here && packs_)
          lines.push_back(fmt::format("--pack changes nothing that is stored; latdb pack {} does",
                                      in_quotes(run)));
        if (was_here) lines.push_back(advice_on_reading_again(database, run, *id, keeps_names));
        if (lines.size() > before) advised.insert(run);
      }
    }
    return lines;
  }

  std::vector<std::string> unmet_run_options(Database& database, RunId run) const {
    std::vector<std::string> unmet;
    if (!std::ranges::includes(tags_of(database, run), destination_.tags))
      unmet.emplace_back("--tag");
    if (destination_.at && time_of(database, run) != format_timestamp(*destination_.at)) {
      unmet.emplace_back("--at");
    }
    return unmet;
  }

  // An export names its own runs, and --run would make them one.
  static std::string advice_on_reading_again(Database& database, const std::string& run, RunId id,
                                             bool keeps_names) {
    return fmt::format(
        "to read again, give --run a new name, or pass {}--replace, which first deletes all of run "
        "{}: {}{}",
        keeps_names ? "" : fmt::format("--run {} ", in_quotes(run)), in_quotes(run),
        listed(sources_of(database, id)), tags_of(database, id).empty() ? "" : " and its tags");
  }

  void take_time(const std::string& text) {
    const std::optional<Number> number = parse_number(text);
    destination_.at = number ? timestamp_from_number(*number)
                             : parse_timestamp(text, {DateOrder::unknown, options_.zone});
    if (!destination_.at) {
      throw Error("--at takes a time such as 2026-03-01T09:30:00Z, not {}", in_quotes(text));
    }
  }

  std::optional<std::string> at_;
  Destination destination_;
  bool packs_ = false;
  bool appends_ = false;
  bool follows_ = false;
};

}  // namespace

std::unique_ptr<Command> make_ingest_command() { return std::make_unique<IngestCommand>(); }

}  // namespace latdb
