#include "src/cli/reading_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "src/cli/plan_table.hpp"
#include "src/read/format.hpp"
#include "src/render/readable.hpp"
#include "src/stop_signal.hpp"

namespace latdb {

void declare_read_options(Arguments& arguments, ReadOptions& options, bool with_name) {
  arguments.heading("Reading files");
  arguments.text("--from", "FORMAT", options.from,
                 "The format, if not detected: " + join(format_names(), ", "));
  arguments.text("--value", "FIELD", options.value, "The field that holds the latency");
  const auto take_unit = [&options](const std::string& value) {
    options.unit = parse_unit(value);
    if (!options.unit) throw Error("--unit takes ns, us, ms or s, not {}", in_quotes(value));
  };
  arguments.add("--unit", "UNIT", Arguments::Count::optional, take_unit,
                "The unit of bare numbers: ns, us, ms or s");
  const auto take_mark = [&options](const std::string& value) {
    if (!is_one_of(value, {"point", "comma", ".", ","})) {
      throw Error("--decimal-mark takes point or comma, not {}", in_quotes(value));
    }
    const bool is_comma = is_one_of(value, {"comma", ","});
    options.decimal_mark = is_comma ? DecimalMark::comma : DecimalMark::point;
  };
  arguments.add("--decimal-mark", "MARK", Arguments::Count::optional, take_mark,
                "point or comma, where the file does not show which 1,234 has");
  const auto take_order = [&options](const std::string& value) {
    for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
      if (value == date_order_name(order)) return void(options.date_order = order);
    }
    throw Error("--date-order takes day-first or month-first, not {}", in_quotes(value));
  };
  arguments.add("--date-order", "ORDER", Arguments::Count::optional, take_order,
                "How to read 01/02/2026: day-first or month-first");
  if (with_name) arguments.text("--name", "NAME", options.name, "The name of every series");
  arguments.text("--name-field", "FIELD", options.name_field, "The field that names the series");
  arguments.list("--label", "FIELD", options.labels, "A field that tells series apart; repeatable");
  arguments.text("--time-field", "FIELD", options.time_field, "The field that says when, for ts");
  arguments.add(
      "--failed", "FIELD=REGEX", Arguments::Count::any,
      [&options](const std::string& rule) { options.failed.emplace_back(rule); },
      "What a failure is, in place of the built-in rules; repeatable");
  const auto take_totals = [&options](const std::string& value) {
    if (!is_one_of(value, {"keep", "skip"}))
      throw Error("--totals takes keep or skip, not {}", in_quotes(value));
    options.totals = value == "keep" ? TotalsRule::keep : TotalsRule::skip;
  };
  arguments.add("--totals", "RULE", Arguments::Count::optional, take_totals,
                "What to do with all rows named like totals: keep or skip");
  arguments.list("--columns", "A,B,...", options.columns,
                 "Names for the columns of a file without a header");
  arguments.text("--regex", "RE", options.regex,
                 "Read lines through the named groups of this pattern");
  arguments.text("--event", "NAME", options.event,
                 "The event or sample type to read from a profile; else time");
  arguments.count("--warmup", options.warmup, "Leave out the first N samples of each series");
  arguments.flag("--skip-bad", options.skip_bad, "Count records with an unusable value, and go on");
  arguments.flag("--show-plan", options.show_plan,
                 "Print how each file is read and its first samples, and store nothing");
}

int ReadingCommand::run(const Session& session) {
  options_.metrics = selection_.metrics;
  if (!options_.show_plan) return run_on_inputs(session);
  if (inputs_.empty())
    throw Error("--show-plan needs a file; a stored run's plan is in the view sources");
  InputFiles files(inputs_, session.database_path);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i > 0) session.out.write("\n");
    Preview preview;
    files.read(i, [&](Input& input) { preview = preview_file(input, options_); });
    write_preview(session.out, files.name(i), preview);
    session.out.flush();
    if (preview.failure) std::rethrow_exception(preview.failure);
    tell_receipt(files.name(i), preview.result, /*stored=*/false);
  }
  return exit_success;
}

InputFiles::InputFiles(std::vector<std::string> paths, const std::string& database_path)
    : paths_(std::move(paths)) {
  // Closing any descriptor of the database would drop the locks that SQLite holds on it.
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    std::error_code is_missing;
    if (std::filesystem::equivalent(paths_[i] == "-" ? "/dev/stdin" : paths_[i], database_path,
                                    is_missing)) {
      throw Error("{} is the database itself; leave it out of the files to read", name(i));
    }
  }
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (paths_[i] == "-" && isatty(STDIN_FILENO) == 1) tell("reading stdin; end it with Ctrl-D");
    // Ordinary files are opened one at a time, since there may be thousands.
    struct stat status {};
    const bool is_ordinary =
        paths_[i] != "-" && stat(paths_[i].c_str(), &status) == 0 && S_ISREG(status.st_mode);
    pipes_.push_back(is_ordinary ? nullptr : open(i));
  }
  progress_.clear();
}

std::string InputFiles::name(std::size_t index) const {
  return paths_[index] == "-" ? "stdin" : paths_[index];
}

std::unique_ptr<ByteSource> InputFiles::open(std::size_t index) {
  return open_file(paths_[index],
                   [this, label = name(index)](std::uint64_t done, std::uint64_t total) {
                     stop_if_asked();
                     progress_.update(label, done, total);
                   });
}

void InputFiles::read(std::size_t index, const std::function<void(Input&)>& use) {
  Input input(name(index), pipes_[index] ? std::move(pipes_[index]) : open(index));
  use(input);
  progress_.clear();
}

Ingested InputFiles::ingest(std::size_t index, Ingester& ingester) {
  Ingested ingested;
  read(index, [&](Input& input) { ingested = ingester.add(input); });
  return ingested;
}

void tell_receipt(const std::string& file, const Ingested& ingested, bool stored) {
  const bool names_several_runs =
      ingested.exported_runs.size() > 1 && ingested.run == ingested.exported_runs.back();
  if (ingested.is_duplicate) {
    std::string place = "run " + in_quotes(ingested.run);
    if (names_several_runs) place = "the runs " + listed(ingested.exported_runs);
    if (!ingested.twin.empty()) {
      place += fmt::format(", from {}; identical files count as one execution", ingested.twin);
    }
    return tell(fmt::format("{}: nothing added: the same bytes are already in {}", file, place));
  }
  const SampleCounts& counts = ingested.counts;
  const Receipt& receipt = ingested.receipt;
  const std::optional<ProfileCounts>& profile = counts.profile;
  std::string summary =
      profile ? fmt::format("{}: a profile of {}", file, counted(profile->stacks, "stack"))
              : fmt::format("{}: {} in {}", file, counted(counts.samples, "sample"),
                            counted(counts.series, "series", "series"));
  if (stored && names_several_runs) {
    summary += " -> " + counted(std::ssize(ingested.exported_runs), "run");
  } else if (stored) {
    summary += fmt::format(" -> run {}", in_quotes(ingested.run));
  }
  if (ingested.replaced_sources > 0) {
    summary += fmt::format(" (replacing {} of {})", counted(ingested.replaced_sources, "source"),
                           counted(ingested.replaced_samples, "sample"));
  }
  tell(summary);

  std::string details = "  format " + receipt.format;
  if (!receipt.value_field.empty()) {
    details += fmt::format(", field {} in {}", receipt.value_field,
                           receipt.unit.empty() ? "each value's own unit" : receipt.unit);
  }
  details += profile ? "; " + readable_profile_total(profile->weight, profile->event, profile->unit)
                     : fmt::format("; {} failed", with_commas(counts.failed));
  if (counts.without_time > 0)
    details += ", " + with_commas(counts.without_time) + " without a time";
  if (counts.warmup > 0) details += ", " + with_commas(counts.warmup) + " left out as warm-up";
  if (receipt.bad_records > 0)
    details += ", " + counted(receipt.bad_records, "bad record") + " skipped";
  details += ", " + counted(receipt.skipped_lines, "line") + " skipped";
  if (receipt.skipped_lines > 0) {
    details += fmt::format(" ({}line {})", receipt.skipped_lines > 1 ? "the first is " : "",
                           receipt.first_skipped_line);
  }
  tell(details);
  for (const std::string& note : receipt.notes) tell("  note: " + note);
}

}  // namespace latdb
