#include "src/store/admission/admission.hpp"

#include "ext/columns/json_leaves.hpp"
#include "src/store/admission/kin_search.hpp"
#include "src/store/admission/sample_matching.hpp"
#include "src/store/append/source_extender.hpp"

namespace latdb {
namespace {

// The incoming samples beside those of some held sources.
struct Tally {
  Tally(StoredSource& incoming, std::span<Kin> kin) {
    SampleIndex index;
    const double first_ts = incoming.times().first;
    double removed_before = -HUGE_VAL;
    TimeRange held_times;
    for (Kin& each : kin) {
      removed_before =
          std::max(removed_before, each.source.state().facts.removed_before.value_or(-HUGE_VAL));
      each.source.read([&](const StoredSource::Part& part, std::int64_t, const Sample& sample) {
        index.add(part.hash, {part.hash, sample});
        ++held;
        if (sample.ts) held_times.add(TimeRange{*sample.ts, *sample.ts});
        held_older += sample.ts && *sample.ts < first_ts ? 1 : 0;
      });
    }
    incoming.read([&](const StoredSource::Part& part, std::int64_t position, const Sample& sample) {
      const SampleHash hash(part.hash, sample);
      const SampleIndex::Match match = index.take(hash);
      resemblance.add(part.hash, sample, hash, match);
      const bool is_too_old = !match.position && sample.ts && *sample.ts < removed_before;
      strays +=
          !match.position && sample.ts > held_times.first && sample.ts < held_times.last ? 1 : 0;
      too_old += is_too_old ? 1 : 0;
      note(parts[part.id], position, !match.position && !is_too_old);
    });
    for (auto& [id, part] : parts) {
      if (std::ranges::count(part.is_new, false) == 0) part.is_new.clear();
    }
  }

  void note(NewSamples& part, std::int64_t position, bool is_new) {
    added += is_new ? 1 : 0;
    if (is_new || !part.is_new.empty()) {
      part.is_new.push_back(is_new);
    } else {
      part.first = position + 1;
    }
  }

  bool contains_held() const { return resemblance.matched == held; }

  Resemblance resemblance;
  std::map<std::int64_t, NewSamples> parts;
  std::int64_t held = 0;
  std::int64_t held_older = 0;  // Than any incoming sample.
  std::int64_t added = 0;
  std::int64_t strays = 0;   // Unmatched, though the held sources have older and newer samples.
  std::int64_t too_old = 0;  // The held source lacks them, but rm --until would have removed them.
};

// Whether the samples that are equal are the same records, and not those of another host or
// execution.
bool bears_out(const Tally& tally, Kin::Sign sign) {
  const Resemblance& resemblance = tally.resemblance;
  const bool is_varied = resemblance.has_times(3);
  const bool is_replay = is_varied && resemblance.breaks == 0;
  switch (sign) {
    case Kin::Sign::same_path:
      return is_varied || resemblance.is_dated();
    case Kin::Sign::same_lines:
      return is_varied;
    case Kin::Sign::same_start:
      return resemblance.begins_with_variety() || resemblance.is_interleaved();
    case Kin::Sign::same_lineage:
      return resemblance.matched > 0;
    case Kin::Sign::same_moment:
      return (is_replay && tally.strays == 0) || resemblance.is_beyond_chance() ||
             resemblance.is_interleaved();
    case Kin::Sign::other_files:
      return resemblance.is_beyond_chance() || resemblance.is_interleaved();
    default:
      return is_replay && (tally.contains_held() || tally.added == 0);
  }
}

// Whether no look at the samples is needed, or those that would tell may have been removed.
bool is_sure(StoredSource& incoming, Kin& kin) {
  return kin.sign == Kin::Sign::one_log ||
         (kin.sign == Kin::Sign::same_path &&
          (incoming.has_lost_samples() || kin.source.has_lost_samples()));
}

bool are_read_alike(const SourceFacts& one, const SourceFacts& other) {
  const auto unit_in = [](const SourceFacts& facts) {
    return flat_members(facts.plan)["fields." + facts.value_field + ".unit"];
  };
  return one.value_field == other.value_field && unit_in(one) == unit_in(other) &&
         one.fixed_fields == other.fixed_fields;
}

// Whether `inserts` account for the samples that look new. An edited sample looks new too, and
// without dates a new one may look like one that was deleted.
bool fits_inserts(const Tally& tally, std::int64_t inserts) {
  return tally.added <= inserts &&
         (tally.added + tally.too_old >= inserts || tally.resemblance.is_dated());
}

// Whether the samples that `tally` found new are just the records that the held sources lack.
bool is_proven(const Tally& tally, const Arrival& arrival, const SourceState& held,
               const StateComparison& states) {
  const SourceState& incoming = arrival.source.state();
  const Resemblance& resemblance = tally.resemblance;
  const bool is_one_stretch = resemblance.breaks == 0;
  const bool may_differ = !arrival.is_edited && are_read_alike(incoming.facts, held.facts);
  if (incoming.is_of_inserts() && states.gain && tally.added > 0 && !tally.contains_held()) {
    if (fits_inserts(tally, *states.gain)) return true;
    if (incoming.facts.edit != held.facts.edit) return false;
    if (resemblance.matched == 0) return true;
  }
  if (incoming.marks.empty() || held.marks.empty()) {
    return tally.added == 0 || tally.contains_held() ||
           (held.marks.empty() && may_differ && resemblance.is_dated() &&
            (is_one_stretch || resemblance.is_interleaved()));
  }
  if (is_gain(states, incoming, arrival.source.samples(), tally.added, tally.too_old)) return true;
  if (states.covers_held && !states.has_fork &&
      resemblance.matched + tally.held_older >= tally.held)
    return true;
  // The marks cannot say how much the two share. Equal samples must then be the same records.
  const bool are_records_distinct =
      resemblance.repeated == 0 || (is_one_stretch && resemblance.is_beyond_chance());
  return may_differ && are_records_distinct &&
         (states.gain ? tally.added <= *states.gain : states.has_fork || !states.covers_held);
}

Error refusal_of(const StoredSource& incoming, const StoredSource& held) {
  if (incoming.state().is_of_inserts()) {
    return Error(
        "the samples that SQL has added to the source {} cannot be told from those that the run "
        "holds, since some were also changed or deleted, or two copies of a database both grew. To "
        "take them all, first remove the source {} here",
        in_quotes(incoming.name()), in_quotes(held.name()));
  }
  return Error(
      "{} has some of the records of the source {} that the run holds, and its other records "
      "cannot be told from those: one of the two was edited, was read with other options, or has "
      "equal lines. Give it another run, or first remove the one that is here{}",
      in_quotes(incoming.name()), in_quotes(held.name()),
      incoming.state().facts.log ? "" : ". If it is a piece of a log, pass --append");
}

// A file's mark and its samples must stay in one source, and the new samples cannot be told by
// their files. So all those whose files `incoming` has read further must become one. They are put
// first, and counted.
std::size_t gather_continued(const SourceState& incoming, std::vector<Kin>& kin) {
  const auto end = std::stable_partition(kin.begin(), kin.end(), [&](const Kin& each) {
    return compare_states(incoming, each.source.state()).goes_further;
  });
  return std::max<std::size_t>(static_cast<std::size_t>(end - kin.begin()), 1);
}

bool may_join(const Arrival& arrival, const Kin& target, Kin& other) {
  const std::string log = target.source.state().facts.log.value_or("");
  const std::string other_log = other.source.state().facts.log.value_or("");
  if (is_of_files(log) && is_of_files(other_log) && path_of_log(log) != path_of_log(other_log))
    return false;
  return arrival.can_move_samples || Tally(arrival.source, {&other, 1}).contains_held();
}

void add_samples(StoredSource& source, const Arrival& arrival, SourceId target,
                 const std::map<std::int64_t, NewSamples>* chosen) {
  const ReadOptions as_they_are;
  SourceExtender extender(arrival.database, arrival.run, target, source.name(), as_they_are,
                          source.is_packed() ? Detail::packed : Detail::samples);
  Sink& sink = extender.sink();
  sink.declare_stored();
  std::pair<std::int64_t, SeriesId> last_part{};
  source.read([&](const StoredSource::Part& part, std::int64_t position, const Sample& sample) {
    if (chosen != nullptr && !chosen->at(part.id).has(position)) return;
    if (part.id != last_part.first) last_part = {part.id, sink.series(part.key())};
    if (part.is_unordered) sink.declare_unordered(last_part.second);
    sink.add(last_part.second, sample);
    if (position % std::int64_t{Columns::block_rows} == 0) extender.write();
  });
  extender.finish();
}

}  // namespace

std::optional<Admission> admit_quickly(const SourceState& incoming, const SourceState& held,
                                       SourceId kin, const Shortcut& shortcut) {
  const StateComparison states = compare_states(incoming, held);
  if (incoming.is_identical_to(held) || (states.is_one_log && states.is_held))
    return Admission{Admission::Kind::held, kin};
  Admission admission{Admission::Kind::extends, kin};
  if (!states.is_one_log || !shortcut || !shortcut(states, admission)) return std::nullopt;
  admission.united = unite_states(incoming, held, states.covers_held);
  return admission;
}

Admission admit(const Arrival& arrival, const Shortcut& shortcut) {
  using enum Admission::Kind;
  StoredSource& source = arrival.source;
  const SourceState& incoming = source.state();
  if (const std::optional<SourceId> twin = find_identical(arrival)) return {held, *twin};

  std::vector<Kin> kin;
  std::optional<Tally> tally;
  for (Kin& suspect : find_kin(arrival)) {
    std::optional<Tally> own;
    if (!is_sure(source, suspect) &&
        !bears_out(own.emplace(source, std::span(&suspect, 1)), suspect.sign))
      continue;
    tally = kin.empty() ? std::move(own) : std::nullopt;
    kin.push_back(std::move(suspect));
  }
  if (kin.empty()) return {};

  const std::size_t joined = gather_continued(incoming, kin);
  const SourceState& first = kin.front().source.state();
  const SourceId target = kin.front().source.id();
  if (kin.size() == 1) {
    if (std::optional<Admission> quick = admit_quickly(incoming, first, target, shortcut))
      return std::move(*quick);
  }
  SourceState all = first;
  auto marks_joined = std::ssize(all.marks);
  for (std::size_t i = 1; i < kin.size(); ++i) {
    const std::vector<LogMark>& marks = kin[i].source.state().marks;
    all.marks.insert(all.marks.end(), marks.begin(), marks.end());
    if (i < joined) marks_joined = std::ssize(all.marks);
  }
  const StateComparison states = compare_states(incoming, all);
  if (states.is_held) return {held, target};
  if (!tally) tally.emplace(source, kin);
  // No mark could keep the two logs' next lines from being stored twice.
  if (const auto other = std::ranges::find(kin, Kin::Sign::other_files, &Kin::sign);
      other != kin.end()) {
    if (tally->added == 0) return {held, target};
    throw Error(
        "{} has some records of the source {} that the run holds, though it was read from other "
        "files; give it another run, or pass its files to ingest --append",
        in_quotes(source.name()), in_quotes(other->source.name()));
  }
  if (!is_proven(*tally, arrival, all, states)) throw refusal_of(source, kin.front().source);
  if (tally->added == 0 && (incoming.marks.empty() || states.gain == 0)) return {held, target};

  const bool contains = incoming.marks.empty() || first.marks.empty()
                            ? tally->contains_held() || tally->added <= states.gain
                            : kin.size() == 1 && states.covers_held && !states.has_fork;
  Admission admission{
      .kind = extends, .kin = target, .united = unite_states(incoming, first, contains)};
  if (std::vector<LogMark>& marks = admission.united.marks; !marks.empty() && !all.marks.empty()) {
    marks = states.marks;
    marks.erase(marks.begin() + marks_joined, marks.begin() + std::ssize(all.marks));
  }
  for (Kin& other : std::span(kin).subspan(1, joined - 1)) {
    if (!may_join(arrival, kin.front(), other)) throw refusal_of(source, other.source);
    admission.joined.push_back(other.source.id());
  }
  if (joined > 1 && !arrival.can_move_samples) {
    kin.erase(kin.begin() + 1, kin.begin() + static_cast<std::ptrdiff_t>(joined));
    tally.emplace(source, kin);
  }
  admission.parts = std::move(tally->parts);
  admission.added = tally->added;
  // Only the marks can tell those that came late from those that were removed.
  admission.too_old =
      std::clamp<std::int64_t>(states.gain.value_or(0) - tally->added, 0, tally->too_old);
  return admission;
}

void add_new_samples(const Arrival& arrival, const Admission& admission) {
  for (const SourceId id : admission.joined) {
    StoredSource other(arrival.database, id);
    add_samples(other, arrival, admission.kin, nullptr);
    remove_source(arrival.database, id);
  }
  add_samples(arrival.source, arrival, admission.kin, &admission.parts);
  describe_source(arrival.database, admission.kin, admission.united.facts);
  replace_marks(arrival.database, admission.kin, admission.united.marks);
}

}  // namespace latdb
