#include "src/query/tally.hpp"

#include "ext/columns/json_leaves.hpp"
#include "ext/slice/distant_runs.hpp"
#include "ext/stats/gate/rates.hpp"
#include "ext/values/timestamp.hpp"
#include "src/store/summaries.hpp"

namespace latdb {
namespace {

// What the selection's groups and conditions see of a whole source: its name, or a field of --set.
std::string traits_of_source(const Row& source, const Selector& selector) {
  StringMap fixed = flat_members(source["fixed_fields"].text());
  std::string traits;
  for (const auto& [option, field] : selector.fields()) {
    if (field->place == RunField::Place::source) traits += source["name"].text();
    (traits += fixed[field->extra.empty() ? field->label : field->extra]) += '\n';
  }
  return traits;
}

}  // namespace

void Tally::add(const Tally& other) {
  n_samples += other.n_samples;
  n_failed += other.n_failed;
  yield.add(other.yield);
  for (const GroupCover* cover : other.covers) {
    if (covers.empty() || covers.back() != cover) covers.push_back(cover);
  }
}

bool Tally::is_partial() const {
  return !covers.empty() && std::ranges::all_of(covers, &GroupCover::is_partial);
}

Value Tally::rate(std::string_view name) const {
  if (name == stats::met_name) return share_of(yield.n_met);
  const double amount =
      name == stats::tokens_name
          ? yield.tokens
          : static_cast<double>(name == stats::goodput_name ? yield.n_met : n_samples);
  const std::optional<double> time = seconds();
  return time && !std::isnan(amount) ? Value(amount / *time) : Value();
}

double Tally::held_rate(std::string_view name) const {
  if (name != stats::per_s_name) return rate(name).real();
  return static_cast<double>(n_samples - n_failed) / seconds().value_or(HUGE_VAL);
}

Value Tally::share_of(std::int64_t samples) const {
  return n_samples > 0 ? Value(static_cast<double>(samples) * 100 / static_cast<double>(n_samples))
                       : Value();
}

SliceCovers::SliceCovers(Database& holder, const Slicer& slicer, bool are_kept_apart)
    : windows_(slicer.selector().selection().windows()) {
  const Selector& selector = slicer.selector();
  fetch_runs(holder.tables(), {&slicer.run().name(), 1}, DistantRuns::Need::distributions);
  const RunId run = find_run(holder, slicer.run().name()).value_or(0);
  std::map<std::string, std::int64_t> numbers;
  for (const Row& source :
       holder.query("SELECT id, name, fixed_fields FROM latdb_source WHERE run_id = ?1", {run})) {
    const std::string traits =
        are_kept_apart ? source["id"].to_string() : traits_of_source(source, selector);
    kinds_[source["id"].integer()] = numbers.try_emplace(traits, std::ssize(numbers)).first->second;
  }
  std::vector<Cover> covers;
  if (const std::optional<Cover> whole =
          numbers.size() == 1 ? whole_cover(holder, run) : std::nullopt) {
    covers = {*whole};
  } else {
    for_each_dated_piece(holder, run, [&](Coverage::Piece piece) {
      piece.series = series_key(piece.series, piece.source);
      coverage_.add(piece);
    });
    coverage_.finish();
    covers = coverage_.covers();
  }

  for (const Filter& filter : selector.filters()) {
    if (!filter.needs_ts()) continue;
    const double bound = filter.bound().value_or(Number()).as_real();
    if (!filter.accepts(std::weak_ordering::less)) from_ = std::max(from_, bound);
    if (!filter.accepts(std::weak_ordering::greater)) until_ = std::min(until_, bound);
  }
  for (Cover& cover : covers) {
    // To a gate, a log that has fallen silent goes on until now.
    if (selector.last_before_now() && !cover.dated.empty()) {
      double& end = cover.dated.back().second;
      end = std::max(end, selector.selection().now.value_or(end));
    }
    cover.clip(from_, until_);
    covers_.push_back({std::move(cover)});
  }
}

std::int64_t SliceCovers::series_key(std::int64_t series, std::int64_t source) const {
  return series * std::ssize(kinds_) + kinds_.at(source);
}

const GroupCover& SliceCovers::window_cover(const std::string& start, std::size_t whole) {
  const auto [place, is_new] = window_covers_.try_emplace({start, whole});
  GroupCover& cover = place->second;
  const std::optional<double> from = is_new ? parse_timestamp(start) : std::nullopt;
  if (!from || !windows_) return cover;
  const double until = static_cast<double>(windows_->end_of(Windows::time_us(*from))) / 1e6;
  cover.dated = {{*from, until}};
  cover.clip(from_, until_);
  cover.whole = &covers_[whole];
  Cover covered = covers_[whole];
  covered.clip(*from, until);
  cover.is_partial = seconds_of({&covered}).value_or(0) < 0.9 * seconds_of({&cover}).value_or(0);
  if (cover.is_partial) {
    constexpr double fewest_seconds = 5;  // Dates may be whole seconds.
    cover.dated = std::move(covered.dated);
    cover.is_known = covered.is_known && seconds_of({&cover}) >= fewest_seconds;
  }
  return cover;
}

Tally SliceCovers::tally_of(const SlicePiece& piece) {
  Tally tally{piece.n_samples, piece.n_failed, piece.yield};
  const std::string window = windows_ ? piece.key.spellings().back().written : "";
  for (const RunContents::Part* part : piece.parts) {
    const std::size_t whole =
        covers_.size() == 1 ? 0 : coverage_.cover_of(series_key(part->series, part->source->id));
    const GroupCover* cover = windows_ ? &window_cover(window, whole) : &covers_[whole];
    if (tally.covers.empty() || tally.covers.back() != cover) tally.covers.push_back(cover);
  }
  return tally;
}

}  // namespace latdb
