#include "src/store/admission/kin_search.hpp"

#include <set>

namespace latdb {
namespace {

constexpr int most_compared = 16;

using Timings = DistantRuns::Timings;

// A glance at the start of the time that two sources have in common, to see whether all their
// samples are worth comparing.
class CommonStart {
 public:
  CommonStart(StoredSource& one, StoredSource& other)
      : first_(std::max(one.times().first, other.times().first)) {
    constexpr double samples_wanted = 4096;
    constexpr double fewest_seconds = 4;
    double last = std::min(one.times().last, other.times().last);
    if (first_ > last) return;
    for (StoredSource* const source : {&one, &other}) {
      const double pace =
          (source->times().last - source->times().first) / static_cast<double>(source->samples());
      last = std::min(last, first_ + std::max(pace * samples_wanted, fewest_seconds));
    }
    one_ = one.timings({first_, last});
    other_ = other.timings({first_, last});
  }

  // Two stretches of one log that overlap both have the moment at which the later one begins.
  bool shares_first_moment() const {
    const auto at_first = [&](const Timings& all) {
      return Timings(all.begin(),
                     std::ranges::upper_bound(all, first_, {}, &Timings::value_type::first));
    };
    const Timings one = at_first(one_);
    const Timings other = at_first(other_);
    const std::size_t fewer = std::min(one.size(), other.size());
    return fewer > 0 && common(one, other).size() == fewer;
  }

  // Whether they share far more varied samples than two hosts would, for whom it makes no
  // difference if the clock of one is a second ahead.
  bool shares_many() const {
    const Timings shared = common(one_, other_);
    std::set<double> times;
    for (const auto& [ts, time] : shared) times.insert(time);
    Timings ahead = one_;
    for (auto& [ts, time] : ahead) ts += 1;
    return times.size() >= 5 && (shared.size() == std::min(one_.size(), other_.size()) ||
                                 shared.size() > 2 * common(ahead, other_).size());
  }

 private:
  static Timings common(const Timings& one, const Timings& other) {
    Timings both;
    std::ranges::set_intersection(one, other, std::back_inserter(both));
    return both;
  }

  double first_;
  Timings one_;
  Timings other_;
};

class KinSearch {
 public:
  explicit KinSearch(const Arrival& arrival)
      : arrival_(arrival), incoming_(arrival.source.state()) {}

  std::vector<Kin> run() && {
    if (!incoming_.facts.round.race.empty()) return {};
    look_for_files(/*is_of_own_log=*/true);
    look_for_files(/*is_of_own_log=*/false);
    look_for_samples();
    std::ranges::sort(found_, {}, [](const Kin& kin) {
      return std::pair(kin.sign > Kin::Sign::same_start, kin.source.id());
    });
    return std::move(found_);
  }

 private:
  bool is_settled(SourceId id) const { return seen_.contains(id) || arrival_.is_apart(id); }

  void look_for_files(bool is_of_own_log) {
    const bool has_own = !found_.empty();
    std::set<std::pair<Opening, std::string>> files;
    for (const LogMark& mark : incoming_.marks) files.emplace(Opening::of(mark), mark.log);
    for (const auto& [opening, log] : files) {
      const Rows alike = marks_with_opening(arrival_.database, arrival_.run, opening,
                                            is_of_own_log ? std::optional(log) : std::nullopt);
      // Many files that begin alike are those of idle hosts.
      const bool is_common = has_own && std::ssize(alike.rows) > most_compared;
      for (const Row& row : alike) {
        const std::string& other = row["log"].text();
        const SourceId id = row["source_id"].integer();
        if (is_settled(id)) continue;
        const bool are_two_logs = !is_of_own_log && is_of_files(log) && is_of_files(other);
        if (are_two_logs && (is_common || came_along(opening, other))) continue;
        consider_files(id, are_on_one_machine(log, other) &&
                               (!are_two_logs || path_of_log(log) == path_of_log(other)));
      }
    }
  }

  // Whether the incoming source's own run has that log's file too, and so took it for another.
  bool came_along(const Opening& opening, const std::string& log) const {
    const StoredSource& source = arrival_.source;
    const bool is_elsewhere = &source.database() != &arrival_.database;
    return is_elsewhere &&
           std::ranges::any_of(
               marks_with_opening(source.database(), source.run(), opening, log),
               [&](const Row& row) { return row["source_id"].integer() != source.id(); });
  }

  void consider_files(SourceId id, bool is_near) {
    StoredSource held(arrival_.database, id);
    const StateComparison states = compare_states(incoming_, held.state());
    const bool is_alike = held.state().facts.fixed_fields == incoming_.facts.fixed_fields;
    if (!states.is_one_log && !(states.shares_a_file && is_alike)) return;
    seen_.insert(id);
    using enum Kin::Sign;
    found_.push_back({std::move(held), states.is_one_log ? one_log
                                       : is_near         ? same_path
                                       : states.has_fork ? same_start
                                                         : same_lines});
  }

  void look_for_samples() {
    for (const Row& row : arrival_.database.query(
             "SELECT id FROM latdb_source WHERE race IS NULL AND fixed_fields = ?4 AND id IN ("
             "  SELECT id FROM latdb_source WHERE fingerprint BETWEEN ?2 AND ?2 || '.' "
             "    AND +run_id = ?1 "
             "  UNION SELECT id FROM latdb_source WHERE run_id = ?1 AND name = ?3 "
             "  UNION SELECT * FROM (SELECT id FROM latdb_source WHERE run_id = ?1 "
             "                       ORDER BY id DESC LIMIT ?5))",
             {arrival_.run, incoming_.lineage(), arrival_.source.name(),
              incoming_.facts.fixed_fields, most_compared})) {
      if (is_settled(row["id"].integer())) continue;
      StoredSource held(arrival_.database, row["id"].integer());
      if (const std::optional<Kin::Sign> sign = sign_of(held))
        found_.push_back({std::move(held), *sign});
    }
  }

  std::optional<Kin::Sign> sign_of(StoredSource& held) {
    using enum Kin::Sign;
    StoredSource& source = arrival_.source;
    // What was inserted twice counts twice, as it does in one database.
    if (incoming_.is_of_inserts() && held.state().is_of_inserts() &&
        incoming_.lineage() != held.state().lineage())
      return std::nullopt;
    const auto knows_its_files = [](const SourceState& state) {
      return !state.marks.empty() && !is_of_pipes(state.facts.log.value_or(""));
    };
    if (knows_its_files(incoming_) && knows_its_files(held.state())) {
      // Most such are the logs of a fleet's other hosts, which should not all be read.
      const bool is_new_log = std::ranges::count(found_, one_log, &Kin::sign) == 0;
      return is_new_log && is_dated() && CommonStart(source, held).shares_many()
                 ? std::optional(other_files)
                 : std::nullopt;
    }
    if (compare_states(incoming_, held.state()).is_one_log) return one_log;
    const auto is_in_order = [](StoredSource& each) {
      return std::ranges::none_of(each.parts(), &StoredSource::Part::is_unordered);
    };
    if (incoming_.lineage() == held.state().lineage() &&
        (incoming_.marks.empty() || held.state().marks.empty()))
      return is_in_order(source) ? std::optional(same_lineage) : std::nullopt;
    bool is_suspect = held.name() == source.name() && held.samples() != source.samples();
    if (is_dated()) {
      const CommonStart start(source, held);
      is_suspect = start.shares_first_moment() || start.shares_many();
    }
    if (!is_suspect || !is_in_order(source) || !is_in_order(held)) return std::nullopt;
    return is_dated() ? same_moment : same_name;
  }

  bool is_dated() {
    if (!is_dated_) is_dated_ = arrival_.source.is_dated();
    return *is_dated_;
  }

  const Arrival& arrival_;
  const SourceState& incoming_;
  std::set<SourceId> seen_;
  std::optional<bool> is_dated_;
  std::vector<Kin> found_;
};

}  // namespace

std::optional<SourceId> find_identical(const Arrival& arrival) {
  const StoredSource& source = arrival.source;
  const SourceFacts& facts = source.state().facts;
  const bool is_here = &source.database() == &arrival.database;
  const Value id = arrival.database.value(
      "SELECT id FROM latdb_source WHERE fingerprint = ?1 AND +run_id = ?2 AND fixed_fields = ?3 "
      "AND id <> ?4",
      {facts.fingerprint, arrival.run, facts.fixed_fields, is_here ? source.id() : 0});
  return id.is_null() ? std::nullopt : std::optional(id.integer());
}

std::vector<Kin> find_kin(const Arrival& arrival) { return KinSearch(arrival).run(); }

}  // namespace latdb
