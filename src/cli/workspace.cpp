#include "src/cli/workspace.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>

#include "src/cli/reading_files.hpp"
#include "src/cli/stored_runs.hpp"
#include "src/query/series_choice.hpp"
#include "src/read/sink.hpp"
#include "src/store/budgets.hpp"
#include "src/store/file/views.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/mixtures.hpp"
#include "src/store/routes.hpp"
#include "src/transfer/merge/run_copier.hpp"

namespace latdb {

std::size_t one_or_two_runs(const std::vector<std::string>& arguments) {
  if (arguments.size() > 2) throw Error("name one run or two; got {}", listed(arguments));
  return arguments.size() == 2 ? 2 : 1;
}

Detail detail_for(const Selection& selection, SliceDepth depth) {
  const bool takes_whole_series =
      !selection.every_s && !selection.names_metrics() && selection.objectives.empty() &&
      std::ranges::all_of(selection.where, is_series_column, &Condition::field) &&
      std::ranges::all_of(selection.by, is_series_column, &Grouping::field);
  const bool needs_samples =
      !takes_whole_series ||
      (depth == SliceDepth::orders && !(selection.by.empty() && selection.compared.empty()));
  return needs_samples ? Detail::packed : Detail::distributions;
}

Workspace::Workspace(const Session& session, const std::vector<std::string>& arguments,
                     std::size_t count, const ReadOptions& options, Detail detail)
    : runs_(arguments) {
  if (!arguments.empty() && arguments.size() != count) {
    throw Error("name {}, or none for the latest; got {}",
                counted(static_cast<std::int64_t>(count), "run"), listed(arguments));
  }
  // Stdin is never a run, and the program that feeds it may be waiting to write to the database.
  const bool only_stdin = arguments == std::vector<std::string>{"-"};
  if (!only_stdin)
    stored_ = arguments.empty() ? open_stored_runs(session) : open_stored_runs_if_any(session);
  if (arguments.empty()) take_latest(count);

  std::vector<std::size_t> files;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& text = arguments[i];
    if (std::optional<std::string> run = stored_ ? resolve_run(*stored_, text) : std::nullopt) {
      runs_[i] = std::move(*run);
    } else if (text == "-" || access(text.c_str(), F_OK) == 0) {
      files.push_back(i);
    } else if (stored_) {
      fail_unknown_run(*stored_, text);
    } else {
      throw Error("{} is not a file, and there is no database at {} to hold a run of that name",
                  in_quotes(text), session.database_path);
    }
  }
  if (!files.empty()) {
    read_files(session, files, options, detail);
  } else if (std::ranges::count(options.given(), "--tz") < std::ssize(options.given())) {
    throw Error("options for reading a file do not apply to the stored run {}",
                in_quotes(runs_.front()));
  }
  fetch_runs(whole().tables(), runs_, DistantRuns::Need::distributions);
}

void Workspace::choose_series(const std::vector<std::string>& names) {
  const auto has_the_name = [&](const std::string& run) {
    return !whole()
                .value(
                    "SELECT 1 FROM latdb_series WHERE name = ?2 AND run_id = (SELECT id FROM "
                    "latdb_run WHERE name = ?1)",
                    {run, names.front()})
                .is_null();
  };
  if (names.size() == 1 && !contains(names.front(), "*") &&
      std::ranges::none_of(runs_of_files_, has_the_name)) {
    for (const std::string& run : runs_of_files_) {
      whole().execute(
          "UPDATE latdb_series SET name = ?2 WHERE name <> ?3 AND run_id = ("
          "  SELECT id FROM latdb_run AS run WHERE name = ?1 AND 1 = ("
          "    SELECT count(DISTINCT name) FROM latdb_series WHERE run_id = run.id AND name <> "
          "?3))",
          {run, names.front(), failed_execution_name});
    }
  }
  SeriesChoice{names}.check(whole(), runs_);
}

void Workspace::warn(const std::string& warning) {
  if (!is_silent_) tell("warning: " + warnings_.emplace_back(warning));
}

SqlCondition Workspace::condition_for(const std::vector<std::string>& names) const {
  return stand_in_ ? SqlCondition() : SeriesChoice{names}.condition();
}

Database& Workspace::holder_of(const std::string& run) {
  return std::ranges::count(runs_left_stored_, run) > 0 ? *stored_ : whole();
}

std::unique_ptr<StandIn> Workspace::slice_apart(SliceRequest request) {
  for (SliceRequest::Side& side : request.sides) side.holder = &holder_of(side.run);
  return std::make_unique<StandIn>(whole(), std::move(request));
}

void Workspace::slice(SliceRequest request) {
  stand_in_ = slice_apart(std::move(request));
  for (const std::string& warning : stand_in_->warnings()) warn(warning);
}

void Workspace::slice(const Selection& selection, SliceDepth depth,
                      std::vector<std::string> background) {
  if (selection.is_empty()) return;
  SliceRequest request{{}, depth, std::move(background)};
  for (const std::string& run : runs_) {
    if (request.sides.empty() || request.sides.front().run != run)
      request.sides.push_back({run, selection});
  }
  slice(std::move(request));
}

void Workspace::warn_of_unlike_readings() {
  for (const std::string& warning : unlike_field_warnings(whole(), runs_.front(), runs_.back())) {
    warn(warning);
  }
  const std::string warning = unknown_status_warning(whole(), runs_.front(), runs_.back());
  if (!warning.empty()) warn(warning);
  if (const std::string remark = bucket_remark(); !remark.empty() && !is_silent_) tell(remark);
}

std::string Workspace::bucket_remark() {
  const auto is_counted = [this](const std::string& run) { return has_buckets(whole(), run); };
  return std::ranges::any_of(runs_, is_counted)
             ? "Percentiles from a histogram are only as fine as its buckets."
             : "";
}

void Workspace::take_latest(std::size_t count) {
  runs_ = latest_runs(*stored_, static_cast<int>(count));
  std::reverse(runs_.begin(), runs_.end());
  if (runs_.empty()) throw Error("the database holds no runs; latdb ingest FILE adds one");
  if (runs_.size() < count) {
    throw Error("this needs {} runs, and the database holds only {}", count, listed(runs_));
  }
}

void Workspace::read_files(const Session& session, const std::vector<std::size_t>& files,
                           const ReadOptions& options, Detail detail) {
  std::vector<std::string> paths;
  std::vector<std::string> stored_runs;
  for (std::size_t i = 0; i < runs_.size(); ++i)
    (std::ranges::count(files, i) > 0 ? paths : stored_runs).push_back(runs_[i]);
  if (stored_ && stored_->tables().distant) {
    // A mirror is a scratch database already, and leaves the samples where they are.
    stored_->tables().distant->keep_only(stored_runs);
    scratch_ = std::move(stored_);
  }
  // The program that feeds a pipe may be waiting to write to the database.
  const bool has_database = std::exchange(stored_, nullptr) != nullptr;
  InputFiles inputs(std::move(paths), session.database_path);
  if (!scratch_) scratch_ = open_scratch_warehouse();
  if (has_database) {
    stored_ = open_stored_runs(session);
    const bool leaves_samples = options.asked_fields.has_value();
    for (const std::string& run : stored_runs) {
      if (!find_run(*stored_, run)) fail_unknown_run(*stored_, run);
      RunCopier(*stored_, *scratch_, leaves_samples ? Detail::distributions : detail).copy(run);
    }
    copy_budgets(*stored_, *scratch_);
    copy_routes(*stored_, *scratch_);
    if (leaves_samples) runs_left_stored_ = stored_runs;
    if (runs_left_stored_.empty()) stored_.reset();
  }

  for (std::size_t i = 0; i < files.size(); ++i) {
    Destination destination;
    destination.run = runs_[files[i]] = unused_run_name(*scratch_, inputs.name(i));
    runs_of_files_.push_back(destination.run);
    Importer importer(*scratch_, destination, options, detail);
    const Ingested ingested = inputs.ingest(i, importer);
    if (ingested.exported_runs.size() > 1) {
      throw Error("{} is an export of several runs ({}); ingest it, and then name one",
                  inputs.name(i), listed(ingested.exported_runs));
    }
    tell_receipt(inputs.name(i), ingested, /*stored=*/false);
  }
  fit_views_to_packing(*scratch_);
}

void Workspace::forget_slice() {
  stand_in_.reset();
#ifdef M_TRIM_THRESHOLD
  malloc_trim(0);  // Or what other threads had allocated would stay with the process.
#endif
}

}  // namespace latdb
