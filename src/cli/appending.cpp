#include "src/cli/appending.hpp"

#include <unistd.h>

#include <cstring>

#include "ext/values/timestamp.hpp"
#include "src/cli/last_minute.hpp"
#include "src/cli/reading_files.hpp"
#include "src/read/input/text_decoder.hpp"
#include "src/store/append/log_pass.hpp"
#include "src/store/file/warehouse.hpp"

namespace latdb {
namespace {

using namespace std::chrono_literals;

class Appending {
 public:
  Appending(const Session& session, AppendRequest request)
      : session_(session),
        request_(std::move(request)),
        watch_(request_.paths, session.database_path, request_.follows) {
    const std::string first = request_.paths.front() == "-" ? "stdin" : request_.paths.front();
    if (request_.destination.run.empty()) {
      request_.destination.run =
          request_.follows && is_pattern(first) ? "log" : run_name_for(without_rotation(first));
    }
  }

  void append() {
    watch_.wait_until(Clock::time_point::max());
    commit_changes(Clock::time_point::max(), /*is_last=*/true);
    tell_receipts();
  }

  void follow() {
    const DeferredStop deferred_stop;
    for (const std::string& path : watch_.missing()) tell("waiting for " + path + " to appear");
    // What a producer repeats after a restart can be known only if it is seen together.
    if (watch_.has_pipes()) watch_.wait_until(Clock::now() + period);
    for (;;) {
      const bool is_last = deferred_signal() != 0 || watch_.has_ended();
      const Clock::time_point start = Clock::now();
      const bool had_samples = stored_ > 0;
      const bool is_at_end = commit_changes(start + period / 2, is_last);
      // Receipts are for the first samples, and then for lines that were not stored.
      if (!had_samples && stored_ > 0) {
        tell_receipts();
      } else if (start > next_receipts_ && std::ranges::any_of(untold_, has_lost_lines)) {
        tell_receipts();
        next_receipts_ = start + 1min;
      }
      // A file that still cannot be read is worth saying again.
      if (start > next_warnings_) {
        warnings_.clear();
        next_warnings_ = start + 10min;
      }
      // A file can be read later, but what a pipe has brought would be lost.
      if (is_last && (is_at_end || !watch_.has_pipes())) break;
      if (is_watched_) status_.show(status_line());
      // Even a backlog leaves others a moment with the database.
      if (!is_last)
        watch_.wait_until(std::max(Clock::now() + 50ms, is_at_end ? start + period : start));
    }
    tell_receipts();
    tell(fmt::format(
        "stored {} in run {}{}", counted(stored_, "sample"), in_quotes(request_.destination.run),
        bad_records_ > 0 ? ", and skipped " + counted(bad_records_, "bad record") : ""));
  }

 private:
  using Clock = Appender::Clock;
  using Untold = std::pair<std::string, Appended>;
  static constexpr Clock::duration period = 1s;

  std::string status_line() {
    return fmt::format("{}; {} stored{}", last_minute_.text(current_time()), with_commas(stored_),
                       bad_records_ > 0 ? fmt::format(", {} bad", with_commas(bad_records_)) : "");
  }

  // One transaction. Returns whether all that had been written is now stored.
  bool commit_changes(Clock::time_point deadline, bool is_last) {
    watch_.refresh();
    // A follower makes no database before its first log, which says who may read it.
    const bool may_wait =
        has_begun_ || (request_.follows && !std::filesystem::exists(session_.database_path));
    if (may_wait && !watch_.has_changes() && !pass_.has_doubts()) return true;
    WriteSession writing(session_.database_path, WriteSession::IfMissing::create,
                         [this] { status_.clear(), session_.waiting_notice()(); });
    Database& database = writing.database();
    if (const auto old = find_run(database, request_.destination.run);
        old && !has_begun_ && !request_.destination.replace)
      run_began_ = parse_timestamp(time_of(database, *old));
    Ingested opened;
    const RunId run =
        Ingester(database, request_.destination, request_.options).prepare_run({}, opened);
    has_begun_ = true;

    Appender appender(database, run, watch_.logs(), request_.options, request_.detail);
    const LogPass::Outcome outcome = pass_.run(appender, run_began_, deadline, is_last);
    if (!request_.follows) account_for_missing_paths(appender);
    const bool has_log = !latest_marks(database, run, 1).empty();
    for (const NoRecords& failure : outcome.unread) judge(failure, has_log);
    for (const auto& [file, appended] : outcome.files) note(file, appended);
    for (const std::string& warning : outcome.warnings) warn(warning);
    for (const std::string& warning : appender.finish()) warn(warning);
    // Even an empty file begins its run, since it may be written and rotated before the next
    // append.
    if (!has_log && !request_.follows && (watch_.logs().empty() || request_.destination.replace))
      return true;
    writing.commit();

    if (opened.replaced_sources > 0) {
      tell(fmt::format("replaced {} of {} in run {}", counted(opened.replaced_sources, "source"),
                       counted(opened.replaced_samples, "sample"), in_quotes(opened.run)));
    }
    request_.destination = {opened.run, false, {}, {}};
    return outcome.is_at_end;
  }

  // Under logrotate's nocreate, a log has no live file until its next line.
  void account_for_missing_paths(const Appender& appender) {
    for (const std::string& path : watch_.missing()) {
      if (!appender.first_read(absolute_path(path)))
        throw Error("cannot open {}: {}", path, std::strerror(ENOENT));
      tell(path + ": there is no such file now");
    }
  }

  // Beside other files of the log, one without records is no reason to stop. Nor is a short one,
  // which may have only a header so far.
  void judge(const NoRecords& failure, bool has_log) {
    const bool may_grow = request_.follows && !watch_.has_ended();
    if (!has_log && failure.lines > (may_grow ? Excerpt::opening_records : 1)) throw failure;
    if (!may_grow || failure.lines > 1) warn(failure.what());
  }

  void warn(const std::string& warning) {
    constexpr std::size_t most_warnings = 100;
    // A file that is tried again and again differs only in its counts.
    std::string kind = warning;
    std::erase_if(kind, [](char c) { return is_digit(c) || c == ','; });
    if (request_.follows && (warnings_.size() == most_warnings || !warnings_.insert(kind).second))
      return;
    status_.clear();
    tell("warning: " + warning);
  }

  void note(const std::string& file, const Appended& appended) {
    stored_ += appended.added.counts.samples;
    bad_records_ += appended.added.receipt.bad_records;
    const auto [place, is_new] = places_.try_emplace(file, untold_.size());
    if (is_new) untold_.emplace_back(file, Appended());
    untold_[place->second].second.add(appended);
  }

  static bool has_lost_lines(const Untold& untold) {
    return untold.second.added.receipt.bad_records + untold.second.added.receipt.skipped_lines > 0;
  }

  void tell_receipts() {
    status_.clear();
    places_.clear();
    for (auto& [file, appended] : std::exchange(untold_, {})) {
      Ingested& added = appended.added;
      added.run = request_.destination.run;
      appended.add_notes();
      if (added.counts.samples + added.receipt.bad_records + added.receipt.skipped_lines > 0) {
        tell_receipt(file, added, /*stored=*/true);
      } else if (!request_.follows || appended.waiting_line) {
        tell(file + ": nothing new");
        for (const std::string& note : added.receipt.notes) tell("  note: " + note);
      }
    }
  }

  const Session& session_;
  AppendRequest request_;
  LogWatch watch_;
  LogPass pass_{watch_, [this](const RecordedSamples& samples, double written) {
                  if (is_watched_) last_minute_.add(samples, written);
                }};
  bool has_begun_ = false;
  std::optional<double> run_began_;            // If that was before this command.
  std::vector<Untold> untold_;                 // By file,
  std::map<std::string, std::size_t> places_;  // and where each is among those.
  Clock::time_point next_receipts_;
  Clock::time_point next_warnings_ = Clock::now() + 10min;
  std::set<std::string> warnings_;
  std::int64_t stored_ = 0;
  std::int64_t bad_records_ = 0;
  bool is_watched_ = request_.follows && screen_of(STDERR_FILENO).is_terminal;
  LastMinute last_minute_;
  ProgressBar status_;
};

}  // namespace

void append_logs(const Session& session, AppendRequest request) {
  if (request.options.warmup > 0) {
    throw Error(
        "--warmup does not go with --append or --follow; --since leaves out the start of a run");
  }
  if (const std::string& encoding = request.options.encoding; TextDecoder::is_wide({}, encoding)) {
    throw Error(
        "a log that grows cannot be in {0}; pipe it in: iconv -f {0} -t UTF-8 FILE | latdb ingest "
        "--append --run NAME -",
        as_shell_word(encoding));
  }
  const bool follows = request.follows;
  request.options.skip_bad = request.options.skip_bad || follows;
  Appending appending(session, std::move(request));
  follows ? appending.follow() : appending.append();
}

}  // namespace latdb
