#include "src/store/admission/source_state.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdlib>
#include <deque>
#include <map>

namespace latdb {
namespace {

// Pairs each incoming mark with a held one of the same file. Monotonous files all begin alike, so
// those that also end alike are paired first.
class MarkPairing {
 public:
  struct Pair {
    std::size_t held = 0;
    MarkRelation relation = MarkRelation::unrelated;
  };

  explicit MarkPairing(const std::vector<LogMark>& held) : held_(held) {
    for (std::size_t i = 0; i < held.size(); ++i) unpaired_[Opening::of(held[i])].push_back(i);
  }

  std::vector<Pair> pair(const std::vector<LogMark>& incoming) {
    using enum MarkRelation;
    std::vector<Pair> pairs(incoming.size());
    for (const MarkRelation wanted : {same, later, earlier, maybe_earlier, forked}) {
      for (std::size_t i = 0; i < incoming.size(); ++i) {
        if (pairs[i].relation == unrelated) pairs[i] = take(incoming[i], wanted);
      }
    }
    return pairs;
  }

 private:
  Pair take(const LogMark& mark, MarkRelation wanted) {
    std::deque<std::size_t>& candidates = unpaired_[Opening::of(mark)];
    const auto found = std::ranges::find(
        candidates, wanted, [&](std::size_t i) { return compare_marks(mark, held_[i]); });
    if (found == candidates.end()) return {};
    const Pair pair{*found, wanted};
    candidates.erase(found);
    return pair;
  }

  const std::vector<LogMark>& held_;
  std::map<Opening, std::deque<std::size_t>> unpaired_;
};

void add_gain(std::optional<std::int64_t>& gain, std::optional<std::int64_t> read,
              std::optional<std::int64_t> held) {
  gain = gain && read && held ? std::optional(*gain + *read - *held) : std::nullopt;
}

}  // namespace

SourceState SourceState::of(Database& database, SourceId source) {
  return {facts_of(database, source), marks_of(database, source)};
}

std::optional<std::int64_t> SourceState::inserts() const {
  const std::size_t sign = facts.fingerprint.find('+');
  if (!is_of_inserts() || sign == std::string::npos) return std::nullopt;
  return std::strtoll(facts.fingerprint.c_str() + sign, nullptr, 10);
}

std::uint64_t SourceState::progress() const {
  std::uint64_t bytes = marks.empty() ? facts.size.value_or(0) : 0;
  for (const LogMark& mark : marks) bytes += mark.offset;
  return bytes;
}

std::int64_t SourceState::samples_read() const {
  std::int64_t samples = 0;
  for (const LogMark& mark : marks) samples += mark.samples.value_or(0);
  return samples;
}

StateComparison compare_states(const SourceState& incoming, const SourceState& held) {
  using enum MarkRelation;
  StateComparison result;
  const bool has_one_lineage = incoming.lineage() == held.lineage();
  if (has_one_lineage && incoming.inserts() && held.inserts()) {
    result.shares_a_file = result.is_one_log = true;
    result.gain = *incoming.inserts() - *held.inserts();
    result.covers_held = result.gain > 0;
    return result;
  }
  if (incoming.marks.empty() || held.marks.empty()) {
    // A log that goes on from a whole file keeps that file's fingerprint in front of its own.
    const bool goes_on = has_one_lineage && incoming.facts.fixed_fields == held.facts.fixed_fields;
    result.is_held = goes_on && incoming.is_whole_file() && !held.marks.empty();
    result.covers_held = goes_on && held.is_whole_file() && !incoming.marks.empty();
    result.shares_a_file = result.is_one_log = result.is_held || result.covers_held;
    return result;
  }

  result.marks = held.marks;
  result.gain = 0;
  result.is_held = true;
  std::size_t covered = 0;
  auto mark = incoming.marks.begin();
  for (const auto [index, relation] : MarkPairing(held.marks).pair(incoming.marks)) {
    const LogMark& own = *mark++;
    const LogMark& other = held.marks[index];
    result.is_held &= relation == same || relation == earlier;
    result.goes_further |= relation == later;
    result.has_fork |= relation == forked;
    covered += relation == same || relation == later ? 1 : 0;
    if (relation != unrelated) {
      result.shares_a_file = true;
      result.is_one_log |=
          own.log.empty() || other.log.empty() ? has_one_lineage : own.log == other.log;
    }
    if (relation == unrelated || relation == forked) {
      add_gain(result.gain, relation == forked ? std::nullopt : own.samples, 0);
      result.marks.push_back(own);
    } else if (relation == later || (relation == same && other.state != LogMark::State::ended)) {
      if (relation == later) add_gain(result.gain, own.samples, other.samples);
      result.marks[index] = own;
      // A pipe's end says nothing of the file's.
      if (!is_of_files(own.log)) result.marks[index].state = other.state;
      if (!other.log.empty()) result.marks[index].log = other.log;
    }
  }
  result.covers_held = covered == held.marks.size();
  return result;
}

bool is_gain(const StateComparison& comparison, const SourceState& incoming, std::int64_t stored,
             std::int64_t count, std::int64_t passed_over) {
  const bool may_have_removed_any =
      incoming.facts.removed_before &&
      std::ranges::any_of(incoming.marks, [](const LogMark& mark) { return !mark.samples; });
  const std::int64_t removed = std::max<std::int64_t>(incoming.samples_read() - stored, 0);
  return comparison.gain && count <= *comparison.gain &&
         (may_have_removed_any || count + passed_over + removed >= *comparison.gain);
}

SourceState unite_states(const SourceState& incoming, const SourceState& held, bool contains) {
  SourceState united{contains ? incoming.facts : held.facts, compare_states(incoming, held).marks};
  SourceFacts& facts = united.facts;
  // Marks that left out some of the samples would have the next append store those again.
  if (contains && held.marks.empty()) united.marks = incoming.marks;
  if (!contains || (incoming.lineage() != held.lineage() && !held.marks.empty())) {
    facts.fingerprint = next_fingerprint(held.facts.fingerprint, incoming.facts.fingerprint);
    facts.size.reset();
  }
  facts.log = held.facts.log.value_or("").empty() && incoming.facts.log ? incoming.facts.log
                                                                        : held.facts.log;
  facts.ingested_at = held.facts.ingested_at;
  facts.removed_before = held.facts.removed_before;
  facts.edit = held.facts.edit;
  return united;
}

std::string next_fingerprint(const std::string& old, std::string_view event) {
  return lineage_of(old) + '-' + fingerprint_of(old + std::string(event)).substr(16);
}

std::string fingerprint_of(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace latdb
