#include "src/store/append/log_pass.hpp"

#include <unistd.h>

namespace latdb {

LogPass::Outcome LogPass::run(Appender& appender, std::optional<double> run_began,
                              Clock::time_point deadline, bool is_last) {
  appender_ = &appender;
  began_ = run_began.value_or(started_);
  deadline_ = deadline;
  if (run_began && !has_caught_up_) catch_up_on_empty_logs();
  add_rotated();
  add_changed(/*current=*/true);
  if (outcome_.is_at_end) account_for_missing_files(is_last);
  // A file of mostly other lines can be read once another has shown the log's format.
  for (LogWatch::Entry* const entry : std::exchange(without_records_, {})) {
    if (outcome_.is_at_end) add(*entry, /*is_second_try=*/true);
  }
  has_caught_up_ |= outcome_.is_at_end;
  return std::exchange(outcome_, {});
}

void LogPass::add_changed(bool current) {
  for (LogWatch::Entry* const entry : watch_.take_changed(current)) {
    if (outcome_.is_at_end) add(*entry, /*is_second_try=*/false);
  }
}

void LogPass::add_rotated() {
  const auto since = [this](const std::string& live_path) {
    return appender_->first_read(live_path).value_or(began_);
  };
  do {
    add_changed(/*current=*/false);
  } while (outcome_.is_at_end && watch_.adopt(since));
}

// A mark of format 2 names no path, so only its file shows that it is still growing.
bool LogPass::has_pathless_mark(LogWatch::Entry& entry) {
  const bool was_open = entry.log != nullptr;
  std::optional<MarkSearch::Found> found;
  try {
    found = appender_->mark_of(watch_.open(entry));
  } catch (const UnreadableLog&) {
    found.reset();  // add() tells of that.
  }
  if (!was_open) entry.log.reset();  // There may be more logs than descriptors.
  return found && found->kinship.kind == Kinship::same && found->mark.log.empty();
}

// A file that was empty when it was last seen has no mark, so nobody misses it once it is rotated.
// Since the oldest files are removed first, none is lost while one that was read is still there.
void LogPass::catch_up_on_empty_logs() {
  std::set<std::string> growing;
  for (const Appender::GrowingFile& file : appender_->growing_files())
    growing.insert(file.live_path);
  const std::map<std::string, LogWatch::Entry*> current = watch_.current_files();
  std::map<std::string, std::int64_t> last_marks;
  for (const auto& [live_path, log] : watch_.logs()) {
    if (!log.is_named_live || growing.contains(live_path)) continue;
    if (current.contains(live_path) && has_pathless_mark(*current.at(live_path))) continue;
    watch_.search_around(live_path);
    last_marks[live_path] = appender_->last_mark(live_path);
  }
  add_rotated();
  for (const auto& [mark_id, live_path] : watch_.marks_held()) {
    const auto last = last_marks.find(live_path);
    if (last != last_marks.end() && mark_id != 0 && mark_id <= last->second) last_marks.erase(last);
  }
  for (const auto& [live_path, mark_id] : last_marks) {
    if (mark_id != 0 && appender_->last_mark(live_path) > mark_id) give_up_on(mark_id, live_path);
  }
}

void LogPass::add(LogWatch::Entry& entry, bool is_second_try) {
  const auto watch = [&](const RecordedSamples& samples) {
    if (watcher_) watcher_(samples, entry.state.modified);
  };
  const bool is_neighbour = entry.kind == OpenLog::Kind::neighbour;
  Appended appended;
  try {
    appender_->add(watch_.open(entry), deadline_, appended, watch);
    if (appended.is_at_end) watch_.settle(entry);
  } catch (const NoRecords& failure) {
    is_second_try ? outcome_.unread.push_back(failure) : without_records_.push_back(&entry);
    const LogWatch::Entry::State unsettled = entry.settled;
    watch_.settle(entry);
    if (!is_second_try) entry.settled = unsettled;
    return;
  } catch (const UnreadableLog& failure) {
    const std::string plain = without_compression(entry.path);
    const bool is_being_compressed = plain != entry.path && access(plain.c_str(), R_OK) == 0;
    const bool matters = !is_neighbour && !is_being_compressed;
    if (watch_.has_ended() && matters && entry.was_named) throw;
    // Only one that stays so is no rotation under way.
    if (watch_.has_ended() || std::exchange(entry.failed, entry.state) == entry.state) {
      if (matters) outcome_.warnings.emplace_back(failure.what());
      watch_.settle(entry);
    }
  }
  outcome_.is_at_end = appended.is_at_end;
  const Receipt& receipt = appended.added.receipt;
  if (entry.was_named ||
      appended.added.counts.samples + receipt.bad_records + receipt.skipped_lines > 0)
    outcome_.files.emplace_back(short_path(entry.path), std::move(appended));
}

std::vector<Appender::GrowingFile> LogPass::missing_files() {
  const std::multimap<std::int64_t, std::string> held = watch_.marks_held();
  std::vector<Appender::GrowingFile> missing;
  for (Appender::GrowingFile& file : appender_->growing_files()) {
    const auto [first, end] = held.equal_range(file.mark_id);
    const auto is_of_its_log = [&](const auto& holder) { return holder.second == file.live_path; };
    if (first == end) {
      missing.push_back(std::move(file));
    } else if (std::none_of(first, end, is_of_its_log)) {
      appender_->set_state(file.mark_id, LogMark::State::ended);  // It was read under a new name.
    }
  }
  return missing;
}

void LogPass::account_for_missing_files(bool is_last) {
  constexpr std::chrono::seconds patience{3};
  std::vector<Appender::GrowingFile> missing = missing_files();
  if (!missing.empty()) {
    for (const Appender::GrowingFile& file : missing) watch_.search_around(file.live_path);
    add_rotated();
    if (!outcome_.is_at_end) return;
    missing = missing_files();
  }
  const auto missed_before = std::exchange(missed_since_, {});
  for (const auto& [mark_id, live_path] : missing) {
    const Clock::time_point since =
        missed_before.contains(mark_id) ? missed_before.at(mark_id) : Clock::now();
    if (!is_last && Clock::now() < since + patience) {
      missed_since_[mark_id] = since;
    } else {
      give_up_on(mark_id, live_path);
    }
  }
}

void LogPass::give_up_on(std::int64_t mark_id, const std::string& live_path) {
  appender_->set_state(mark_id, LogMark::State::lost);
  outcome_.warnings.push_back(fmt::format(
      "lines of {} may be missing: the file that was last read there has been truncated, "
      "replaced or removed, and no rotated file has its end. If you have one, append it",
      short_path(live_path)));
}

}  // namespace latdb
