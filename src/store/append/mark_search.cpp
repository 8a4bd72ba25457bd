#include "src/store/append/mark_search.hpp"

namespace latdb {
namespace {

bool are_in_one_folder(const std::string& log, const std::string& other) {
  return std::filesystem::path(path_of_log(log)).parent_path() ==
         std::filesystem::path(path_of_log(other)).parent_path();
}

}  // namespace

MarkSearch::MarkSearch(Database& database, RunId run, const NamedLogs& logs,
                       const ReadOptions& options)
    : database_(database),
      run_(run),
      logs_(logs),
      options_(options),
      origin_(origin_of(database)) {}

bool MarkSearch::are_rivals(const std::string& log, const std::string& other) const {
  const auto is_live = [this](const std::string& each) {
    const auto named = logs_.find(path_of_log(each));
    return named != logs_.end() && named->second.is_read_live;
  };
  return is_live(log) && is_live(other) && !are_in_one_folder(log, other);
}

bool MarkSearch::is_superseded(const std::string& other, const std::string& log) const {
  if (other.empty()) return true;
  if (!is_of_files(log)) return false;
  const std::string path = path_of_log(other);
  std::error_code is_missing;
  return is_of_pipes(other) || path == path_of_log(log) ||
         (other == log_at(path) && !logs_.contains(path) &&
          !std::filesystem::exists(path, is_missing));
}

bool MarkSearch::has_like_fields(SourceId source) const {
  return database_.value("SELECT fixed_fields FROM latdb_source WHERE id = ?1", {source}).text() ==
         stored_fixed_fields(options_);
}

// Such files all look alike, so each mark goes to one file, and to the likeliest.
bool MarkSearch::is_own_monotonous_file(const OpenLog& log, const Found& found) const {
  const LogMark& mark = found.mark;
  const auto claim = claims_.find(mark.id);
  if (found.kinship.kind != Kinship::same ||
      (claim != claims_.end() && claim->second != without_compression(log.file.name())))
    return false;
  if (mark.state != LogMark::State::ended || mark.log.empty()) return true;
  return log.kind != OpenLog::Kind::current && (!found.kinship.has_more || mark.id == log.mark_id);
}

bool MarkSearch::is_believable(const OpenLog& log, const Found& found,
                               FirstSamples& samples) const {
  const std::string own = log_at(log.live_path);
  const std::string& other = found.mark.log;
  const LineHashes shared = std::span(found.mark.records.lines).first(found.kinship.first_records);
  const bool is_piped = log.kind == OpenLog::Kind::stream || is_of_pipes(other);
  if (log.live_path.empty()) {
    return found.kinship.kind == Kinship::same &&
           (other.empty() || logs_.contains(path_of_log(other))) && !is_piped &&
           samples.are_varied(shared.size());
  }
  const bool is_own = other == own || other.empty();
  if (found.kinship.kind < (is_own ? Kinship::changed : Kinship::older)) return false;
  if ((is_piped || !is_own) && !has_like_fields(found.source)) return false;
  if (is_piped) return are_distinctive(shared) || samples.are_dated();
  // A rotated file may have any name, such as access.log.1.old, and then pass for a log of its own.
  const bool is_renamed = log.kind == OpenLog::Kind::current &&
                          found.kinship.kind == Kinship::same && !found.kinship.has_more &&
                          found.mark.state == LogMark::State::ended &&
                          log.live_path.starts_with(path_of_log(other));
  if (is_own || is_renamed || is_superseded(other, own)) {
    return are_distinctive(shared) || is_own_monotonous_file(log, found) ||
           (hardly_repeat(shared) && samples.are_dated());
  }
  return (are_distinctive(shared) || samples.are_dated()) && samples.are_varied(shared.size());
}

std::optional<MarkSearch::Found> MarkSearch::find(OpenLog& log) {
  const std::string own = log_at(log.live_path);
  FirstSamples samples(log.file, options_);
  const auto rank = [&](const Found& found) {
    const Kinship& kinship = found.kinship;
    return std::tuple(kinship.kind, !kinship.has_more, found.mark.id == log.mark_id,
                      kinship.offset);
  };
  std::optional<Found> best;
  const auto consider = [&](const Row& row) {
    std::optional<SourceMark> marked = find_mark(database_, run_, row["id"].integer());
    if (!marked) return;
    const Kinship kinship = compare_with_mark(log.file, marked->mark);
    Found found{marked->source, std::move(marked->mark), kinship};
    if ((!best || rank(found) > rank(*best)) && is_believable(log, found, samples))
      best = std::move(found);
  };

  const std::vector<Opening> openings = possible_openings(database_, log.file);
  for (const Opening& opening : openings)
    std::ranges::for_each(marks_with_opening(database_, run_, opening, own), consider);
  for (const Opening& opening : openings) {
    if (best && best->kinship.kind == Kinship::same) break;
    for (const Row& row : marks_with_opening(database_, run_, opening)) {
      if (row["log"].text() != own && !are_rivals(own, row["log"].text())) consider(row);
    }
  }
  if (best && log.kind != OpenLog::Kind::current)
    claims_.emplace(best->mark.id, without_compression(log.file.name()));
  return best;
}

}  // namespace latdb
