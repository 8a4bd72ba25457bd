#include <algorithm>

#include "ext/slice/distant_runs.hpp"
#include "src/cli/profile_workspace.hpp"
#include "src/cli/reading_files.hpp"
#include "src/cli/selection_options.hpp"
#include "src/cli/workspace.hpp"
#include "src/read/profiles/collapsed.hpp"
#include "src/render/output_file.hpp"
#include "src/store/profiles.hpp"
#include "src/store/runs.hpp"
#include "src/transfer/export/export_runs.hpp"

namespace latdb {
namespace {

class ExportCommand final : public ReadingCommand {
 public:
  Help help() const override {
    return {"export", "Write samples in a form that latdb and other tools read",
            "latdb export base head -o samples.csv\n"
            "latdb export head --format collapsed | flamegraph.pl > head.svg\n"
            "latdb export --all --format jsonl | zstd > all.jsonl.zst"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("RUN", "RUN...", inputs_, "Runs, KEY=VALUE tags or files; else the latest run");
    arguments.flag("--all", all_, "Export every run, oldest first");
    arguments.text("--format", "FORMAT", format_,
                   "csv (the default), tsv, jsonl, json or collapsed (a profile's stacks)");
    arguments.text("-o,--output", "FILE", path_, "Write this file, whole or not at all");
    declare_filters(arguments, selection_);
    declare_read_options(arguments, options_);
  }

  int run_on_inputs(const Session& session) override {
    if (all_ && !inputs_.empty()) throw Error("name runs or pass --all, not both");
    std::optional<OutputFile> file;
    if (path_ != "-") file.emplace(path_, session.database_path, inputs_);
    Output& out = file ? *file : session.out;
    wants_stacks() ? write_stacks(session, out) : write_samples(session, chosen_syntax(), out);
    if (file) file->commit();
    return exit_success;
  }

 private:
  // Without --format, the name of the output file may say.
  std::string wanted_format() const { return format_.empty() ? extension_of(path_) : format_; }

  ExportSyntax chosen_syntax() const {
    constexpr std::pair<std::string_view, ExportSyntax> syntaxes[] = {
        {"csv", ExportSyntax::csv},
        {"tsv", ExportSyntax::tsv},
        {"jsonl", ExportSyntax::jsonl},
        {"ndjson", ExportSyntax::jsonl},
        {"json", ExportSyntax::json}};
    const std::string wanted = wanted_format();
    for (const auto& [name, syntax] : syntaxes) {
      if (name == wanted) return syntax;
    }
    if (wanted.empty()) return ExportSyntax::csv;
    if (format_.empty()) {
      throw Error(
          "{} names no format of an export; pass --format csv, tsv, jsonl, json or collapsed",
          path_);
    }
    throw Error("--format takes csv, tsv, jsonl, json or collapsed, not {}", in_quotes(format_));
  }

  bool wants_stacks() const { return is_one_of(wanted_format(), {"collapsed", "folded"}); }

  void write_stacks(const Session& session, Output& out) const {
    if (all_ || inputs_.size() > 1) throw Error("collapsed stacks hold the profile of one run");
    if (!selection_.is_empty())
      throw Error("--where, --since and --until choose samples, not stacks");
    Workspace workspace = profile_workspace(session, inputs_, 1, options_);
    const std::vector<std::string> unfit = write_collapsed(
        read_run_profile(workspace.database(), workspace.runs().front()),
        [&out](std::string_view line) {
          out.screen().is_terminal ? out.write(printable(line.substr(0, line.size() - 1)) + '\n')
                                   : out.write(line);
        });
    if (unfit.empty()) return;
    tell("warning: the format has no escapes, so readers will split these names: " +
         printable(listed(unfit)));
  }

  std::optional<ChosenSamples> chosen_samples(Database& database,
                                              const std::vector<std::string>& runs) const {
    if (selection_.is_empty()) return std::nullopt;
    std::deque<Slicer> slicers;
    std::vector<const Slicer*> all;
    all.reserve(runs.size());
    for (const std::string& run : runs)
      all.push_back(&slicers.emplace_back(database.tables(), run, selection_));
    for (const std::string& warning : check_fields(all)) tell("warning: " + warning);
    ChosenSamples chosen;
    for (Slicer& slicer : slicers) chosen.merge(slicer.matching_samples());
    require_times(all);
    if (chosen.empty()) require_no_samples(all);
    for (const std::string& warning : idle_conditions(all)) tell("warning: " + warning);
    for (const Slicer& slicer : slicers) {
      for (const std::string& warning : slicer.warnings()) tell("warning: " + warning);
    }
    return chosen;
  }

  void write_samples(const Session& session, ExportSyntax syntax, Output& out) const {
    Workspace workspace(session, inputs_, std::max<std::size_t>(inputs_.size(), 1), options_,
                        Detail::samples);
    Database& database = workspace.database();
    std::vector<std::string> runs;
    for (const std::string& run : workspace.runs()) {
      if (std::find(runs.begin(), runs.end(), run) == runs.end()) runs.push_back(run);
    }
    if (all_) {
      runs = latest_runs(database, -1);
      std::reverse(runs.begin(), runs.end());
    } else if (inputs_.empty() && latest_runs(database, 2).size() > 1) {
      tell(fmt::format("exporting the latest run, {}; --all exports every run",
                       in_quotes(runs.front())));
    }
    fetch_runs(database.tables(), runs, DistantRuns::Need::outline);
    for (const std::string& run : runs)
      require_few_counted_rows(database, find_run(database, run).value_or(0));
    const std::optional<ChosenSamples> chosen = chosen_samples(database, runs);
    ExportWriter writer(syntax, [&out](std::string_view text) { out.write(text); });
    const std::vector<std::int64_t> counts = export_runs(database, runs, chosen, writer);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (counts[i] == 0)
        tell(fmt::format("run {} has no samples{}", in_quotes(runs[i]),
                         chosen ? " that match" : ""));
      if (has_profile(database, runs[i])) {
        tell(fmt::format("the profile of run {} is left out; --format collapsed exports it",
                         in_quotes(runs[i])));
      }
    }
  }

  bool all_ = false;
  std::string format_;
  std::string path_ = "-";
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace latdb
