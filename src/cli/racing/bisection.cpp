#include "src/cli/racing/bisection.hpp"

#include <cmath>

#include "src/render/readable.hpp"
#include "src/render/series_rows.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

// Of the change in the range around it. A smaller step is followed only if it breaks its budget.
constexpr double least_share = 0.25;

std::string identity_of_stat(const Row& row) {
  return row["stat"].text() + ' ' + series_identity(row);
}

// As a logarithm that is positive for the worse.
double worsening(const Row& row, const Value& change_pct) {
  return metric_of(row).sign() * std::log1p(change_pct.real() / 100);
}

const Value& worst_case(const Row& row) {
  return row[metric_of(row).prefers_higher() ? "low_pct" : "high_pct"];
}
const Value& best_case(const Row& row) {
  return row[metric_of(row).prefers_higher() ? "high_pct" : "low_pct"];
}

bool is_spread(const Step& step) { return step.kind == Step::Kind::spread; }

}  // namespace

Bisection::Bisection(const Session& session, const RaceOptions& options, Builds& builds,
                     std::shared_ptr<Race> ends)
    : session_(session), options_(options), builds_(builds), ends_(std::move(ends)) {
  for (const Row& row : ends_->rows()) {
    if (is_worse_than_base(row)) series_.insert(series_identity(row));
  }
}

void Bisection::search(Line line) {
  ends_hashes_ = {line.front().hash, line.back().hash};
  usable_ = {line.front().hash, line.back().hash};
  narrow(line, ends_->rows());
}

void Bisection::narrow(Line line, const Rows& rows) {
  std::map<std::string, double> outer_changes = changes_;
  for (const Row& row : rows) {
    if (shows_step(row) && is_worse_than_base(row))
      changes_[identity_of_stat(row)] = worsening(row, row["delta_pct"]);
  }
  const std::size_t first_step = steps_.size();
  if (const auto middle = split(line)) {
    const Line later = line.subspan(middle->first);
    const bool is_in_earlier = any(middle->second, &Bisection::hints_at_step);
    if (is_in_earlier) narrow(line.first(middle->first + 1), middle->second);
    if (!is_in_earlier && (rows.empty() || any(rows, &Bisection::shows_step))) {
      narrow(later, {});
    } else if (const Rows own = probe(later.front(), later.back());
               any(own, &Bisection::hints_at_step)) {
      narrow(later, own);
    }
    if (is_left_over(rows, first_step)) confirm(Step::Kind::spread, line, first_step);
  } else {
    confirm(line.size() == 2 ? Step::Kind::commit : Step::Kind::unusable, line, first_step);
  }
  changes_ = std::move(outer_changes);
}

// In a race of its own, since one that was chosen for showing a change tends to overstate it.
void Bisection::confirm(Step::Kind kind, Line line, std::size_t first_step) {
  const bool is_whole = std::pair(line.front().hash, line.back().hash) == ends_hashes_;
  const std::shared_ptr<Race> own =
      is_whole ? ends_ : race(line.front(), line.back(), /*is_final=*/true);
  if (!is_left_over(own->rows(), first_step)) return;
  if (kind == Step::Kind::commit && search_merged(line.front(), line.back())) return;
  if (std::ranges::all_of(std::span(steps_).subspan(first_step), is_spread))
    steps_.resize(first_step);
  Step step{kind, line.front(), {line.begin() + 1, line.end()}, own, own->rows().rows};
  std::erase_if(step.rows, [this](const Row& row) { return !shows_step(row); });
  steps_.push_back(std::move(step));
}

bool Bisection::search_merged(const Commit& parent, const Commit& merge) {
  const Repository& repository = builds_.repository();
  const std::size_t found_before = steps_.size();
  for (const std::string& hash : merge.parents) {
    if (hash == parent.hash) continue;
    const Commit tip = repository.find(hash);
    const std::string fork = repository.merge_base(parent, tip);
    if (fork.empty() || fork == hash) continue;
    const std::vector<Commit> branch = repository.line(repository.find(fork), tip);
    const std::optional<Rows> rows = try_probe(branch.front(), branch.back());
    if (rows && any(*rows, &Bisection::shows_step)) narrow(branch, *rows);
  }
  return steps_.size() > found_before;
}

// Commits that do not build come in streaks, so each try is in the middle of the longest stretch
// that has had none.
std::optional<std::pair<std::size_t, Rows>> Bisection::split(Line line) {
  for (;;) {
    std::size_t place = 0;
    std::size_t longest = 1;
    for (std::size_t start = 0, end = 1; end < line.size(); ++end) {
      if (end + 1 < line.size() && !unusable_.contains(line[end].hash)) continue;
      if (end - start > longest)
        std::tie(place, longest) = std::pair((start + end) / 2, end - start);
      start = end;
    }
    if (place == 0) return std::nullopt;
    if (std::optional<Rows> rows = try_probe(line.front(), line[place]))
      return std::pair(place, std::move(*rows));
  }
}

std::optional<Rows> Bisection::try_probe(const Commit& base, const Commit& head) {
  const std::array sides{&base, &head};
  for (const Commit* const commit : sides) {
    if (unusable_.contains(commit->hash)) return std::nullopt;
    try {
      builds_.of(*commit);
    } catch (const BuildFailure& failure) {
      pass_over(*commit, "does not build", failure.what());
      return std::nullopt;
    }
  }
  try {
    Rows rows = probe(base, head);
    // A series that either lacks would look unchanged, and send the search the wrong way.
    for (const Row& row : rows) {
      const stats::Verdict verdict = verdict_of(row);
      if (series_.contains(series_identity(row)) &&
          (verdict == stats::Verdict::removed || verdict == stats::Verdict::added))
        throw SideFailure(verdict == stats::Verdict::removed ? 1 : 0,
                          "its results lack " + in_quotes(series_title(row)));
    }
    usable_.insert({base.hash, head.hash});
    return rows;
  } catch (const SideFailure& failure) {
    if (usable_.contains(sides.at(failure.side)->hash)) throw;
    pass_over(*sides.at(failure.side), "does not run the benchmark", failure.what());
    return std::nullopt;
  }
}

Rows Bisection::probe(const Commit& base, const Commit& head) {
  return race(base, head, /*is_final=*/false)->rows();
}

std::unique_ptr<Race> Bisection::race(const Commit& base, const Commit& head, bool is_final) {
  const std::array sides{builds_.of(base), builds_.of(head)};
  const auto is_step = [this](const Row& row) { return shows_step(row); };
  auto race = std::make_unique<Race>(
      session_, options_, sides,
      Race::Purpose{
          [this](const Row& row) { return is_awaited(row); }, !is_final,
          [=](const Rows& rows) { return is_final && std::ranges::any_of(rows, is_step); }});
  race->run();
  std::vector<std::string> changes;
  for (const Row& row : race->rows()) {
    if (changes.size() < 3 && (changes_.contains(identity_of_stat(row)) || is_step(row)))
      changes.push_back(fmt::format("{} {} {} {}", series_title(row), row["stat"].text(),
                                    readable_change(row["delta_pct"]), row["verdict"].text()));
  }
  tell(fmt::format("{} {}..{}: {}", is_final ? "confirming" : "raced", base.brief(), head.brief(),
                   join(changes, ", ")));
  return race;
}

void Bisection::pass_over(const Commit& commit, std::string_view reason, std::string_view details) {
  if (deferred_signal() != 0) throw Error("interrupted");
  unusable_.insert(commit.hash);
  passed_over_.push_back(fmt::format("{} {}", commit.brief(), reason));
  tell(fmt::format("passing over {}: {}", commit.brief(), details));
}

bool Bisection::any(const Rows& rows, bool (Bisection::*test)(const Row&) const) const {
  return std::ranges::any_of(rows, std::bind_front(test, this));
}

bool Bisection::is_left_over(const Rows& rows, std::size_t first_step) const {
  const auto found = std::span(steps_).subspan(first_step);
  // Several ranges that could not be narrowed say no more than the one around them.
  const bool has_nothing = found.size() != 1 && std::ranges::all_of(found, is_spread);
  return std::ranges::any_of(rows, [&](const Row& row) {
    return shows_step(row) && (has_nothing || !is_explained(row, found));
  });
}

// 0 unless that statistic has regressed in a range around the race.
double Bisection::share_of(const Row& row, const Value& change_pct) const {
  const auto whole = changes_.find(identity_of_stat(row));
  return whole == changes_.end() || whole->second <= 0 ? 0
                                                       : worsening(row, change_pct) / whole->second;
}

bool Bisection::shows_step(const Row& row) const {
  return series_.contains(series_identity(row)) &&
         (is_worse_than_base(row) ||
          (row["proven"].text() == "worse" && share_of(row, row["delta_pct"]) >= least_share));
}

bool Bisection::hints_at_step(const Row& row) const {
  return shows_step(row) || (!stats::is_decided(verdict_of(row)) &&
                             share_of(row, row["delta_pct"]) >= 2 * least_share);
}

// Rows that are decided stay, so that CPU time can stand in for wall time.
bool Bisection::is_awaited(const Row& row) const {
  if (!series_.contains(series_identity(row))) return false;
  if (stats::is_decided(verdict_of(row))) return true;
  return changes_.contains(identity_of_stat(row)) &&
         (is_suspect(row) || worst_case(row).is_null() ||
          share_of(row, worst_case(row)) >= least_share);
}

// Whether the `steps` within a range may add up to the change that `row` shows for it.
bool Bisection::is_explained(const Row& row, std::span<const Step> steps) const {
  double most = 0;
  for (const Step& step : steps) {
    for (const Row& own : step.race->rows()) {
      if (identity_of_stat(own) != identity_of_stat(row)) continue;
      if (worst_case(own).is_null()) return true;
      most += worsening(own, worst_case(own));
    }
  }
  return share_of(row, best_case(row)) -
             share_of(row, std::expm1(metric_of(row).sign() * most) * 100) <
         least_share;
}

}  // namespace latdb
