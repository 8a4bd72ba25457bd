#include "src/cli/reading_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "src/cli/plan_table.hpp"
#include "src/read/tools/criterion_folder.hpp"
#include "src/render/readable.hpp"
#include "src/store/ingest/preview.hpp"
#include "src/system/privacy.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {

std::vector<std::string> format_folders() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value == nullptr ? "" : value);
  };
  const std::string chosen = variable("LATDB_FORMATS");
  if (!chosen.empty()) {
    const std::vector<std::string_view> folders = split(chosen, ':');
    for (const std::string_view folder : folders) {
      if (std::error_code unusable;
          !folder.empty() && !std::filesystem::is_directory(folder, unusable))
        throw Error("$LATDB_FORMATS names {}, which is not a folder", in_quotes(folder));
    }
    return {folders.begin(), folders.end()};
  }
  const std::string settings = variable("XDG_CONFIG_HOME");
  return {(settings.empty() ? variable("HOME") + "/.config" : settings) + "/latdb/formats"};
}

void declare_read_options(Arguments& arguments, ReadOptions& options, bool with_name) {
  arguments.heading("Reading files");
  for (const ReadOption& option : read_options()) {
    if (option.place == ReadOption::Place::format_file || (option.name == "name" && !with_name))
      continue;
    using Values = ReadOption::Values;
    const std::string name = fmt::format("--{}", option.name);
    const auto take = [&options, &option](const std::string& value) {
      if (option.values != Values::listed) return options.set(option.name, value);
      for (const std::string_view item : split(value, ','))
        options.set(option.name, std::string(trim(item)));
    };
    arguments.add(
        name, std::string(option.placeholder),
        option.values >= Values::repeated ? Arguments::Count::any : Arguments::Count::optional,
        take, std::string(option.help));
  }
  arguments.flag("--skip-bad", options.skip_bad, "Count records with an unusable value, and go on");
  arguments.flag("--keep-secrets", options.keep_secrets,
                 "Store passwords, tokens, cookies and keys, instead of masking them");
  arguments.flag("--show-plan", options.show_plan,
                 "Print how each file is read and its first samples, and store nothing");
}

int ReadingCommand::run(const Session& session) {
  options_.metrics = selection_.metrics;
  selection_.zone = options_.zone;
  if (!inputs_.empty()) options_.format_folders = format_folders();
  if (!options_.show_plan) return run_on_inputs(session);
  if (inputs_.empty())
    throw Error("--show-plan needs a file; a stored run's plan is in the view sources");
  InputFiles files(inputs_, session.database_path);
  show_plans(session, files, options_);
  return exit_success;
}

void show_plans(const Session& session, InputFiles& files, const ReadOptions& options) {
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i > 0) session.out.write("\n");
    Preview preview;
    files.read(i, [&](Input& input) { preview = preview_file(input, options); });
    write_preview(session.out, files.name(i), preview);
    session.out.flush();
    if (preview.failure) std::rethrow_exception(preview.failure);
    tell_receipt(files.name(i), preview.result, /*stored=*/false);
  }
}

void declare_tags(Arguments& arguments, const std::string& name, StringMap& tags,
                  const std::string& help) {
  const auto take = [&tags, name](const std::string& tag) {
    const std::size_t sign = tag.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw Error("{} takes KEY=VALUE, not {}", name, in_quotes(tag));
    tags[tag.substr(0, sign)] = tag.substr(sign + 1);
  };
  arguments.add(name, "K=V", Arguments::Count::any, take, help);
}

InputFiles::InputFiles(std::vector<std::string> paths, const std::string& database_path,
                       std::vector<std::string> names)
    : paths_(std::move(paths)), names_(std::move(names)) {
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
    struct stat status {};
    const bool is_stdin = paths_[i] == "-";
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(paths_[i].c_str(), &status)) == 0)
      note_input(status, name(i));
    // Ordinary files are opened one at a time, since there may be thousands.
    const bool is_ordinary = !is_stdin && S_ISREG(status.st_mode);
    pipes_.push_back(is_ordinary ? nullptr : open(i));
  }
  progress_.clear();
}

std::string InputFiles::name(std::size_t index) const {
  if (!names_.empty()) return names_[index];
  return paths_[index] == "-" ? "stdin" : paths_[index];
}

std::unique_ptr<ByteSource> InputFiles::open(std::size_t index) {
  if (std::optional<CriterionRun> run = gather_criterion_files(paths_[index])) {
    if (!run->remark.empty()) tell(fmt::format("{}: {}", name(index), run->remark));
    return open_text(std::move(run->lines));
  }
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

Ingested InputFiles::ingest(std::size_t index, Importer& importer) {
  Ingested ingested;
  read(index, [&](Input& input) { ingested = importer.add(input); });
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
    return tell(fmt::format("{}: nothing added: {} in {}", file,
                            ingested.exported_runs.empty() ? "the same bytes are already"
                                                           : "its samples were stored earlier",
                            place));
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
  if (!receipt.wrapper.empty()) details += " inside " + receipt.wrapper;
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
