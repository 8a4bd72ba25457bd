#include "src/store/merge/kin_search.hpp"

#include <set>

namespace latdb {
namespace {

constexpr int most_compared = 16;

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
    const auto knows_its_files = [](const SourceState& state) {
      return !state.marks.empty() && !is_of_pipes(state.facts.log.value_or(""));
    };
    if (knows_its_files(incoming_) && knows_its_files(held.state())) {
      // Most such are the logs of a fleet's other hosts, which should not all be read.
      const bool is_new_log = std::ranges::count(found_, one_log, &Kin::sign) == 0;
      return is_new_log && is_dated() && share_a_moment(source, held) &&
                     share_their_middle(source, held)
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
    const bool is_suspect =
        is_dated() ? share_a_moment(source, held)
                   : held.name() == source.name() && held.samples() != source.samples();
    if (!is_suspect || !is_in_order(source) || !is_in_order(held)) return std::nullopt;
    return is_dated() ? same_moment : same_name;
  }

  bool is_dated() {
    if (!is_dated_) is_dated_ = arrival_.source.is_dated();
    return *is_dated_;
  }

  // How many times the one took at `ts`, if the other took them all too.
  static std::optional<std::size_t> times_shared(StoredSource& one, StoredSource& other,
                                                 double ts) {
    std::vector<double> fewer = one.times_taken_at(ts);
    std::vector<double> more = other.times_taken_at(ts);
    if (fewer.size() > more.size()) std::swap(fewer, more);
    return std::ranges::includes(more, fewer) ? std::optional(fewer.size()) : std::nullopt;
  }

  static TimeRange common_times(StoredSource& one, StoredSource& other) {
    return {std::max(one.times().first, other.times().first),
            std::min(one.times().last, other.times().last)};
  }

  // Two stretches of one log that overlap both have the moment at which the later one begins.
  static bool share_a_moment(StoredSource& one, StoredSource& other) {
    const auto [first, last] = common_times(one, other);
    return first <= last && times_shared(one, other, first).value_or(0) > 0;
  }

  // Where dates are whole seconds, one request at the start may well have a twin by chance.
  static bool share_their_middle(StoredSource& one, StoredSource& other) {
    const TimeRange times = common_times(one, other);
    return std::ranges::all_of(std::array{0.25, 0.5, 0.75}, [&](double part) {
      return times_shared(one, other, std::floor(std::lerp(times.first, times.last, part)))
          .has_value();
    });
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
