#include "ext/explain/standouts.hpp"

#include <cmath>

#include "ext/explain/evidence.hpp"

namespace latdb::explain {
namespace {

constexpr std::size_t most_with_fields = 5;
constexpr std::size_t most_stretches = 3;
constexpr std::size_t most_tested = 40;  // In each round.
// Among millions of samples, any difference has evidence. One that matters has also this much.
constexpr double least_odds_ratio = 1.5;
constexpr double least_share_of_slow = 0.01;

// Decides among the candidates of one search.
class Trial {
 public:
  Trial(const SampleTable& table, const RowList& rows, double all_slow)
      : table_(table), rows_(rows), search_(table, rows, table.is_slow), all_slow_(all_slow) {}

  // The best that blames a field, or else the best stretch, as far as each is wanted.
  std::optional<Standout> best(bool wants_field, bool wants_stretch) const {
    std::vector<Candidate> candidates = search_.candidates();
    std::erase_if(candidates, [&](const Candidate& each) {
      return !(is_stretch(each) ? wants_stretch : wants_field) ||
             search_.odds_ratio(each) < least_odds_ratio ||
             search_.excess(each, each) < least_share_of_slow * all_slow_;
    });
    std::stable_partition(candidates.begin(), candidates.end(),
                          [&](const Candidate& each) { return !is_stretch(each); });
    std::size_t tested = 0;
    for (const Candidate& each : candidates) {
      if (is_stretch(each) ? holds_as_stretch(each)
                           : tested++ < most_tested && holds_as_cause(each))
        return Standout{search_.rounded(each.terms), is_stretch(each), each.evidence};
    }
    return std::nullopt;
  }

 private:
  bool is_stretch(const Candidate& candidate) const {
    return std::ranges::all_of(candidate.terms,
                               [&](const Term& term) { return table_.is_scope(term); });
  }

  // A stall makes more samples slow in a quick series, so one is named only if the others escaped.
  bool holds_as_stretch(const Candidate& candidate) const {
    if (!table_.is_time(candidate.terms.back())) return false;
    if (candidate.terms.size() == 1) return true;
    Candidate rest = search_.measure(candidate.terms.back());
    rest.cases -= candidate.cases;
    rest.expected -= candidate.expected;
    return search_.excess(rest, candidate) <=
           0.05 * search_.excess(candidate, candidate) + std::sqrt(rest.expected);
  }

  bool holds_as_cause(const Candidate& candidate) const {
    const Terms& terms = candidate.terms;
    const double needed = candidate.cost + least_evidence;
    if (terms.size() == 1) {
      const AmongNeighbours test = test_among_neighbours(table_, rows_, terms[0]);
      return test.evidence / test.dispersion >= needed ||
             evidence_across_windows(table_, rows_, terms[0]) >= needed;
    }
    // Each field must make a difference within the other term, and little outside it. Two causes
    // that only add up are two findings.
    double strongest = 0;
    for (std::size_t i = 0; i < 2; ++i) {
      const Term& term = terms[i];
      const Term& other = terms[1 - i];
      if (table_.is_scope(term)) continue;
      const AmongNeighbours within =
          test_among_neighbours(table_, table_.rows_where(rows_, {other}), term);
      if (within.evidence < cost_of(table_, term)) return false;
      const AmongNeighbours outside =
          test_among_neighbours(table_, table_.rows_where(rows_, {other}, false), term);
      if (outside.excess >
          0.25 * search_.excess(candidate, candidate) + 2 * std::sqrt(outside.variance))
        return false;
      // Or else the other term only says where slow samples happened to be commoner.
      if (outside.evidence > least_evidence && outside.effect() > 0.25 * within.effect())
        return false;
      const double dispersion = table_.is_time(other)
                                    ? dispersion_of_others(table_, rows_, term, other)
                                    : within.dispersion;
      strongest = std::max(strongest, within.evidence / dispersion);
    }
    return strongest >= needed;
  }

  const SampleTable& table_;
  const RowList& rows_;
  Search search_;
  double all_slow_;
};

double count_slow(const SampleTable& table, const RowList& rows) {
  return static_cast<double>(
      std::ranges::count_if(rows, [&](std::uint32_t row) { return table.is_slow[row] != 0; }));
}

// Where slowness grows with a number, or fades after a burst, what is left lies beside the finding.
bool is_remnant_of(const SampleTable& table, const Terms& terms, const Terms& earlier) {
  return std::ranges::equal(terms, earlier, [&](const Term& one, const Term& other) {
    return one.axis == other.axis &&
           (!table.axes[one.axis].is_ordered()
                ? one == other
                : one.first <= other.last + 1 && other.first <= one.last + 1);
  });
}

}  // namespace

std::vector<Standout> find_standouts(const SampleTable& table) {
  const RowList head = table.rows_of_side(true);
  const double all_slow = count_slow(table, head);
  std::vector<Standout> found;
  RowList rows = head;
  for (std::size_t round = 0; round < most_with_fields + most_stretches; ++round) {
    const auto stretches =
        static_cast<std::size_t>(std::ranges::count(found, true, &Standout::is_stretch));
    std::optional<Standout> next =
        Trial(table, rows, all_slow)
            .best(found.size() - stretches < most_with_fields, stretches < most_stretches);
    if (!next) break;
    rows = table.rows_where(rows, next->terms, false);
    const auto is_its_origin = [&](const Standout& earlier) {
      return is_remnant_of(table, next->terms, earlier.terms);
    };
    if (std::ranges::none_of(found, is_its_origin)) found.push_back(std::move(*next));
  }
  // Bursts are part of any log, so one comes before a cause only if it is short and holds most
  // slow samples.
  std::ranges::stable_sort(found, {}, [&](const Standout& each) {
    if (!each.is_stretch) return 1;
    const RowList own = table.rows_where(head, each.terms);
    const double slow = count_slow(table, own);
    const bool is_short =
        (static_cast<double>(own.size()) - slow) * 20 < static_cast<double>(head.size()) - all_slow;
    return is_short && slow * 2 > all_slow ? 0 : 2;
  });
  return found;
}

std::vector<Terms> find_equivalents(const SampleTable& table, const Terms& terms) {
  constexpr double least_overlap = 0.9;
  const RowList head = table.rows_of_side(true);
  const RowList own = table.rows_where(head, terms);
  std::vector<Terms> found;
  std::set<std::string> fields;
  for (const Term& term : terms) fields.insert(table.axes[term.axis].field);
  for (std::uint32_t index = 0; index < table.axes.size() && !own.empty(); ++index) {
    const Axis& axis = table.axes[index];
    if (fields.contains(axis.field) || axis.kind == Axis::Kind::exclusion) continue;
    std::vector<std::uint32_t> codes;
    for (const std::uint32_t row : own) codes.push_back(axis.codes[row]);
    std::ranges::sort(codes);
    // A value that nearly all have is the middle one.
    const std::size_t margin =
        axis.kind == Axis::Kind::values ? (codes.size() - 1) / 2 : codes.size() / 500;
    Term other{index, codes[margin], codes[codes.size() - 1 - margin]};
    if (axis.kind == Axis::Kind::values) other.last = other.first;
    const auto with = static_cast<double>(table.rows_where(head, {other}).size());
    const auto both = static_cast<double>(table.rows_where(own, {other}).size());
    const bool can_be_spelled =
        axis.kind == Axis::Kind::values || (other.first > 0 && !table.condition({other}).empty());
    if (!can_be_spelled || both < least_overlap * (with + static_cast<double>(own.size()) - both))
      continue;
    found.push_back({other});
    fields.insert(axis.field);
  }
  return found;
}

}  // namespace latdb::explain
